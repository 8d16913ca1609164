// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/addresses.h"

/* A compiler may move an adrp out of a loop, far ahead of its use. */
#define MAX_STEPS_FORWARD 2048
#define MAX_PATHS 128
#define MAX_STEPS_BACK 32

/* x0 to x18, and x30. */
#define LOST_IN_CALL 0x4007ffff

/* A way through the code, and the registers that hold the address at its start. */
struct path {
	uint64_t start;
	uint32_t holders;
};

struct search {
	const struct image *image;
	struct path paths[MAX_PATHS];
	size_t nr_paths, nr_steps;
	/* Go on after an indirect jump, where the cases of a switch mostly are. */
	bool enters_switches;
};

static void add_path(struct search *search, struct path path)
{
	for (size_t i = 0; i < search->nr_paths; i++)
		if (search->paths[i].start == path.start)
			return;
	if (search->nr_paths < MAX_PATHS)
		search->paths[search->nr_paths++] = path;
}

static bool uses_as_base(uint32_t word, uint32_t holders)
{
	int64_t amount;

	return (holders >> a64_rn(word) & 1) &&
	       (a64_adds_constant(word, &amount) ||
		(a64_is_load_or_store(word) && !a64_is_literal_load(word)));
}

static uint64_t follow_path(struct search *search, struct path path)
{
	uint32_t holders = path.holders;

	for (uint64_t at = path.start; holders && search->nr_steps++ < MAX_STEPS_FORWARD;
	     at += A64_SIZE) {
		uint32_t word = a64_word_at(search->image, at);
		bool copies = a64_is_move(word) && (holders >> a64_rm(word) & 1);
		enum flow flow = a64_flow(word);

		if (uses_as_base(word, holders))
			return at;
		holders &= ~(flow == FLOW_CALL ? LOST_IN_CALL : a64_written(word));
		holders |= copies ? a64_written(word) : 0;
		if (flow != FLOW_CALL && a64_target(word, at))
			add_path(search, (struct path){ a64_target(word, at), holders });
		if (flow == FLOW_RETURN || flow == FLOW_STOP ||
		    (flow == FLOW_JUMP && !(a64_is_indirect(word) && search->enters_switches)))
			break;
	}
	return 0;
}

/* The first instruction to add to, or load through, the register that is written at @address. */
static uint64_t find_user(const struct image *image, uint64_t address)
{
	struct search search;
	uint64_t user = 0;

	search.image = image;
	search.nr_paths = 0;
	search.nr_steps = 0;
	search.enters_switches = a64_is_adrp(a64_word_at(image, address));
	add_path(&search,
		 (struct path){ address + A64_SIZE, a64_written(a64_word_at(image, address)) });
	for (size_t i = 0; i < search.nr_paths && !user; i++)
		user = follow_path(&search, search.paths[i]);
	return user;
}

struct a64_address a64_address_begun(const struct image *image, uint64_t address)
{
	uint32_t word = a64_word_at(image, address);
	uint64_t start = a64_relative_address(word, address), user = find_user(image, address);
	uint32_t use = user ? a64_word_at(image, user) : 0;
	struct a64_access access;
	int64_t offset = 0;

	/* A linker may put an adr in the place of an adrp, to avoid an erratum of the Cortex-A53. */
	if (a64_is_adr(word) && (start % A64_PAGE || !user))
		return (struct a64_address){ start, user != 0, user };
	if (a64_access(use, &access))
		return (struct a64_address){ start + access.offset, true, user };
	if (a64_adds_constant(use, &offset) || a64_is_adr(word))
		return (struct a64_address){ start + offset, a64_is_load_or_store(use), user };
	return (struct a64_address){};
}

uint64_t a64_writer(const struct image *image, uint64_t address, unsigned int number)
{
	for (int i = 0; i < MAX_STEPS_BACK; i++) {
		uint32_t word = a64_word_at(image, address -= A64_SIZE);

		if (a64_flow(word) != FLOW_ON && a64_flow(word) != FLOW_BRANCH)
			break;
		if (a64_writes(word, number))
			return address;
	}
	return 0;
}

/* The adr or adrp that gives the instruction at @address its base, or 0. */
static uint64_t origin_of_base(const struct image *image, uint64_t address)
{
	uint64_t origin = a64_writer(image, address, a64_rn(a64_word_at(image, address)));
	uint32_t word = origin ? a64_word_at(image, origin) : 0;

	return a64_is_adr(word) || a64_is_adrp(word) ? origin : 0;
}

static uint64_t value_at_origin(const struct image *image, uint64_t origin)
{
	return a64_relative_address(a64_word_at(image, origin), origin);
}

uint64_t a64_address_in(const struct image *image, uint64_t address, unsigned int number)
{
	uint64_t writer = a64_writer(image, address, number), origin;
	uint32_t word = writer ? a64_word_at(image, writer) : 0;
	int64_t offset;

	if (a64_is_adr(word))
		return value_at_origin(image, writer);
	origin = a64_adds_constant(word, &offset) ? origin_of_base(image, writer) : 0;
	return origin ? value_at_origin(image, origin) + offset : 0;
}

bool a64_may_hold_variable(const struct image *image, uint64_t address, unsigned int number)
{
	uint32_t sources = 1U << number;

	for (int i = 0; i < MAX_STEPS_BACK && sources; i++) {
		uint32_t word = a64_word_at(image, address -= A64_SIZE);
		bool selects = (word & 0xffe00c00) == 0x9a800000;

		if (a64_flow(word) != FLOW_ON && a64_flow(word) != FLOW_BRANCH)
			break;
		if (!(a64_written(word) & sources))
			continue;
		if (a64_is_load_or_store(word) && a64_rn(word) != A64_SP &&
		    a64_rn(word) != A64_FP && !origin_of_base(image, address))
			return true;
		sources &= ~a64_written(word);
		if (selects || a64_is_move(word))
			sources |= (1U << a64_rn(word) | 1U << a64_rm(word)) & ~(1U << A64_SP);
	}
	return false;
}

bool a64_has_label(const struct image *image, uint64_t first, uint64_t last)
{
	struct extent function = a64_function_at(image, last);

	for (uint64_t at = function.start; at < function.end; at += A64_SIZE) {
		uint64_t target = a64_target(a64_word_at(image, at), at);

		if (target > first && target <= last)
			return true;
	}
	return false;
}

/* autia1716 or autib1716, which a PLT entry may have before its jump. */
static bool authenticates_x17(uint32_t word)
{
	return (word & 0xffffffbf) == 0xd503219f;
}

uint64_t a64_slot_of_jump(const struct image *image, uint64_t address)
{
	uint64_t load = address, origin, slot;
	uint32_t word = a64_word_at(image, address);
	unsigned int number = a64_rn(word);
	struct a64_access access;

	/* A tail call goes through x16 or x17, which alone may lead to a "bti c". */
	do {
		load = a64_writer(image, load, number);
		word = load ? a64_word_at(image, load) : 0;
		number = a64_is_move(word) ? a64_rm(word) : number;
	} while (a64_is_move(word) || authenticates_x17(word));
	if (!a64_access(word, &access) || access.nr_registers != 1 || access.writeback)
		return 0;
	origin = origin_of_base(image, load);
	if (!origin)
		return 0;
	slot = value_at_origin(image, origin) + access.offset;
	/* Another path may join with a target of its own. */
	return image_in_plt(image, address) || !a64_has_label(image, origin, address) ? slot : 0;
}
