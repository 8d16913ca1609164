// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "arch/arm64/addresses.h"

/* Arm promises progress only if a store-exclusive is within 128 bytes of its load. */
#define MAX_EXCLUSIVE_LENGTH 32
/* bti, adrp, ldr, add, autia1716 and br. */
#define MAX_STUB_LENGTH 6UL
/* In bytes: an epilogue may lie between the load of a target and the jump. */
#define MAX_WAY_TO_JUMP 64
#define BR_X16 0xd61f0200

/* The second word of an instruction's details. */
#define ONLY_COMPUTES_ADDRESS 1

/* Only whole groups of encodings are refused, so most data passes for instructions. */
static bool is_allocated(uint32_t word)
{
	unsigned int group = a64_bits(word, 25, 4);

	/* The first group has udf and SME. */
	return group ? group != 1 && group != 3 : !(word >> 16) || word >> 31;
}

bool decode_bytes(const void *bytes, size_t size, uint64_t address, struct instruction *insn)
{
	uint32_t word;

	if (size < A64_SIZE || address % A64_SIZE)
		return false;
	memcpy(&word, bytes, sizeof(word));
	insn->image = NULL;
	insn->address = address;
	insn->length = A64_SIZE;
	insn->next = address + A64_SIZE;
	insn->flow = a64_flow(word);
	insn->target = a64_target(word, address);
	insn->memory = a64_is_adrp(word) ? 0 : a64_relative_address(word, address);
	insn->details[0] = word;
	insn->details[ONLY_COMPUTES_ADDRESS] = a64_is_adr(word);
	return is_allocated(word);
}

/* A linker's veneer reaches a distant function by adrp x16; add x16; br x16. Returns 0 for all else. */
static uint64_t target_of_veneer(const struct image *image, uint64_t jump)
{
	uint64_t start = jump - 2UL * A64_SIZE;

	if (a64_word_at(image, jump) != BR_X16 || !a64_is_adrp(a64_word_at(image, start)) ||
	    a64_has_label(image, start, jump))
		return 0;
	return a64_address_in(image, jump, a64_rn(BR_X16));
}

/* Is @address only the target of the next jump or call, or the slot that holds its target? */
static bool feeds_jump(const struct image *image, struct a64_address address)
{
	uint64_t at = address.user;

	while (at < address.user + MAX_WAY_TO_JUMP && a64_flow(a64_word_at(image, at)) == FLOW_ON)
		at += A64_SIZE;
	if (!a64_is_indirect(a64_word_at(image, at)))
		return false;
	return address.value ==
	       (address.is_accessed ? a64_slot_of_jump(image, at) : target_of_veneer(image, at));
}

/* One instruction of those that share an address stands for them all: the jump, or else the first. */
static void resolve_address(struct instruction *insn)
{
	struct a64_address address;

	if (a64_is_indirect(a64(insn)) && insn->flow != FLOW_RETURN) {
		insn->memory = a64_slot_of_jump(insn->image, insn->address);
		insn->target = target_of_veneer(insn->image, insn->address);
	}
	if (!a64_is_adr(a64(insn)) && !a64_is_adrp(a64(insn)))
		return;
	address = a64_address_begun(insn->image, insn->address);
	if (address.user && feeds_jump(insn->image, address))
		address.value = 0;
	insn->memory = address.value;
	insn->details[ONLY_COMPUTES_ADDRESS] = !address.is_accessed;
}

bool decode(const struct image *image, uint64_t address, uint64_t end, struct instruction *insn)
{
	const void *bytes = address < end ? image_bytes(image, address, A64_SIZE, NULL) : NULL;

	if (!bytes || image_data_begins_at(image, address) ||
	    !decode_bytes(bytes, end - address, address, insn))
		return false;
	insn->image = image;
	resolve_address(insn);
	return true;
}

bool decode_moves_stack(const struct instruction *insn)
{
	return a64_writes(a64(insn), A64_SP);
}

bool decode_is_nop(const struct instruction *insn)
{
	return a64(insn) == A64_NOP;
}

/* No comparison has room for an address. */
bool decode_is_comparison(const struct instruction *insn __maybe_unused)
{
	return false;
}

bool decode_only_computes_address(const struct instruction *insn)
{
	return insn->details[ONLY_COMPUTES_ADDRESS];
}

bool decode_is_trivial(const struct instruction *insn)
{
	uint32_t word = a64(insn);

	/* Arithmetic with a constant; and logic and addition of registers. */
	return decode_is_nop(insn) || a64_is_bti(word) || (word & 0x1c000000) == 0x10000000 ||
	       (word & 0x1e000000) == 0x0a000000;
}

unsigned int decode_optional_prefix(const struct instruction *insn __maybe_unused)
{
	return 0;
}

static bool is_exclusive(uint32_t word)
{
	return (word & 0x3f800000) == 0x08000000;
}

/* A trap between a load-exclusive and its store makes the store fail, and the loop never end. */
static bool follows_load_exclusive(const struct instruction *insn)
{
	for (uint64_t i = 1; i <= MAX_EXCLUSIVE_LENGTH; i++) {
		uint32_t word = a64_word_at(insn->image, insn->address - i * A64_SIZE);
		bool is_casp = (word & 0x80200000) == 0x00200000;

		if (is_exclusive(word) && !is_casp)
			return a64_bits(word, 22, 1);
		if (a64_flow(word) != FLOW_ON && a64_flow(word) != FLOW_BRANCH)
			break;
	}
	return false;
}

/* Will a copy of it, run somewhere else, do the same? */
static bool can_step(uint32_t word)
{
	bool is_barrier = (word & 0xfffff09f) == 0xd503309f;
	bool reads_thread_pointer = (word & 0xffffffe0) == 0xd53bd040;
	bool copies_or_sets_memory = (word & 0x3b200c00) == 0x19000400;

	/* Of the branches and system instructions, the kernel refuses most and may emulate others. */
	if ((word & 0x1c000000) == 0x14000000)
		return word == A64_NOP || a64_is_bti(word) || a64_signs_return(word) ||
		       is_barrier || reads_thread_pointer;
	/* The kernel accepts a literal load of a vector, and then loads from beside the copy. */
	return a64_flow(word) == FLOW_ON && !a64_is_literal_load(word) && !is_exclusive(word) &&
	       !copies_or_sets_memory;
}

bool decode_can_probe(const struct instruction *insn)
{
	return (a64_is_simulated(a64(insn)) || can_step(a64(insn))) &&
	       (insn->flow == FLOW_RETURN || !follows_load_exclusive(insn));
}

uint64_t decode_address_named(const struct instruction *insn)
{
	return insn->target ?: insn->memory;
}

bool decode_takes_address(const struct instruction *insn, uint64_t *address)
{
	*address = insn->memory;
	return decode_only_computes_address(insn);
}

bool decode_returns_variable(const struct instruction *insn)
{
	return insn->flow == FLOW_RETURN && a64_may_hold_variable(insn->image, insn->address, 0);
}

uint64_t decode_entry_point(const struct image *image, uint64_t address, uint64_t end)
{
	struct instruction next;

	if (a64_is_bti(a64_word_at(image, address)) &&
	    decode(image, address + A64_SIZE, end, &next) && a64_is_simulated(a64(&next)))
		return next.address;
	return decode_probe_point(image, address, end);
}

/* Every nop can take a probe. */
uint64_t decode_skip_unprobed_nops(const struct image *image __maybe_unused, uint64_t address)
{
	return address;
}

uint64_t decode_stub_slot(const struct image *image, uint64_t address)
{
	uint64_t at = address + (a64_is_bti(a64_word_at(image, address)) ? A64_SIZE : 0);
	uint32_t word = a64_word_at(image, at);

	if (!a64_is_adrp(word) && !a64_is_adr(word))
		return 0;
	while (a64_flow(word) == FLOW_ON && at < address + MAX_STUB_LENGTH * A64_SIZE)
		word = a64_word_at(image, at += A64_SIZE);
	return a64_is_indirect(word) && a64_flow(word) == FLOW_JUMP ? a64_slot_of_jump(image, at)
								    : 0;
}

struct extent decode_stub_around(const struct instruction *jump)
{
	uint64_t start = jump->address;

	for (uint64_t i = 1; i < MAX_STUB_LENGTH; i++)
		if (decode_stub_slot(jump->image, jump->address - i * A64_SIZE) == jump->memory)
			start = jump->address - i * A64_SIZE;
	return (struct extent){ start, jump->next };
}
