// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>

#include "arch/search.h"

/* A jump with an 8-bit displacement goes no further than this from its own start. */
#define SHORT_JUMP_REACH 130
/* A prefix, an opcode and a ModRM byte. */
#define MAX_BYTES_BEFORE_FIELD 3
/* Bytes that are sifted at once, with a bit for each. */
#define BLOCK 64

struct search {
	const struct image *image;
	const struct extents *targets;
	struct extents *candidates;
	/* All the targets lie within these. */
	uint64_t lowest, span;
};

/* The field at @address may be in code that has neither a symbol nor unwind information. */
static void add_holder(const struct search *search, uint64_t address)
{
	if (!arch_add_function_at(search->image, address, search->candidates))
		list_add(search->candidates, (struct extent){ address - MAX_BYTES_BEFORE_FIELD,
							      address + sizeof(int32_t) });
}

/* BLOCK bytes that are 0 or 1, as bits. The product gathers eight of them in its top byte. */
static inline uint64_t as_bits(const uint8_t *flags)
{
	uint64_t bits = 0, eight;

	for (int i = BLOCK - 8; i >= 0; i -= 8) {
		memcpy(&eight, flags + i, sizeof(eight));
		bits = bits << 8 | (eight * 0x0102040810204080) >> 56;
	}
	return bits;
}

/* Where in a block a displacement may start. Without branches, so that it is vectorised. */
static uint64_t find_displacements(const uint8_t *code)
{
	uint8_t flags[BLOCK];

	for (int i = 0; i < BLOCK; i++) {
		uint8_t last = code[i - 1];
		uint8_t call_or_jump = (last & 0xfe) == 0xe8, rip_relative = (last & 0xc7) == 0x05;
		uint8_t two_bytes = code[i - 2] == 0x0f, branch = (last & 0xf0) == 0x80;

		flags[i] = call_or_jump | rip_relative | (two_bytes & branch);
	}
	return as_bits(flags);
}

/* The same for an address within the span, by its top byte. */
static uint64_t find_addresses(const struct search *search, const uint8_t *code)
{
	uint8_t room = MIN((search->span >> 24) + 1, UINT8_MAX), lowest = search->lowest >> 24;
	uint8_t flags[BLOCK];

	for (int i = 0; i < BLOCK; i++)
		flags[i] = (uint8_t)(code[i + 3] - lowest) <= room;
	return as_bits(flags);
}

static inline void try_field(const struct search *search, const uint8_t *code, uint64_t address,
			     bool relative)
{
	uint64_t target;
	int32_t field;

	memcpy(&field, code, sizeof(field));
	target = (relative ? address + sizeof(field) : 0) + field;
	if (target - search->lowest < search->span && extents_find(search->targets, target).end)
		add_holder(search, address);
}

static inline void try_fields(const struct search *search, const uint8_t *code, uint64_t address,
			      uint64_t places, bool relative)
{
	for (; places; places &= places - 1)
		try_field(search, code + __builtin_ctzll(places), address + __builtin_ctzll(places),
			  relative);
}

/* Four bytes may be a displacement from their own end or, in a fixed file, an address. */
static void search_bytes(void *context, const uint8_t *code, uint64_t address, size_t size)
{
	/* A copy, which the compiler can keep in registers. */
	const struct search own = *(const struct search *)context, *search = &own;
	bool fixed = image_is_fixed(search->image);

	for (size_t at = 0; at + sizeof(int32_t) <= size;) {
		/* A block's search reads two bytes before it and three after. */
		bool whole = at >= 2 && at + BLOCK + 3 <= size;

		try_fields(search, code + at, address + at,
			   whole ? find_displacements(code + at) : 1, true);
		if (fixed)
			try_fields(search, code + at, address + at,
				   whole ? find_addresses(search, code + at) : 1, false);
		at += whole ? BLOCK : 1;
	}
}

void arch_find_referrers(const struct image *image, const struct extents *targets,
			 struct extents *candidates)
{
	uint64_t lowest = targets->items[0].start;
	struct search search = { image, targets, candidates, lowest,
				 targets->items[targets->count - 1].end - lowest };

	image_walk_code(image, search_bytes, &search);
	for (size_t i = 0; i < targets->count; i++) {
		for (uint64_t distance = 1; distance <= SHORT_JUMP_REACH; distance++)
			arch_add_function_at(image, targets->items[i].start - distance, candidates);
		for (uint64_t distance = 0; distance < SHORT_JUMP_REACH; distance++)
			arch_add_function_at(image, targets->items[i].end + distance, candidates);
	}
}
