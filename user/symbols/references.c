// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "arch/decode.h"
#include "arch/search.h"
#include "symbols/part.h"
#include "symbols/references.h"

/* In one file: about half a second's worth. */
#define MAX_BYTES_DECODED (8 << 20)
#define MAX_PADDING 64

struct search {
	const struct image *image;
	const struct extents *slots;
	/* The code and the PLT entries of the slots; and all of those with the slots. */
	struct extents code, targets;
	/* The jump of each of those PLT entries. */
	struct references stubs;
	struct references *found;
};

static void add_reference(struct search *search, enum reference_kind kind, uint64_t from,
			  uint64_t to)
{
	struct extent target = extents_find(&search->targets, to);

	if (!target.end)
		return;
	for (size_t i = 0; image_in_plt(search->image, to) && i < search->stubs.count; i++)
		if (extent_holds(target, search->stubs.items[i].from))
			to = search->stubs.items[i].to;
	list_add(search->found, (struct reference){ kind, from, to });
}

/* Linkers differ in what comes before the jump, so an entry starts where the last one ended. */
static void find_stubs(struct search *search, struct extent plt)
{
	uint64_t start = plt.start;
	struct instruction insn;

	for (uint64_t at = start; decode(search->image, at, plt.end, &insn); at = insn.next) {
		if (insn.flow == FLOW_JUMP && extents_find(search->slots, insn.memory).end) {
			list_add(&search->code, (struct extent){ start, insn.next });
			list_add(&search->stubs,
				 (struct reference){ REFERENCE_JUMP, at, insn.memory });
		}
		if (insn.flow != FLOW_ON || (at == start && decode_is_nop(&insn)))
			start = insn.next;
	}
}

static void scan_instruction(struct search *search, const struct instruction *insn,
			     struct extent function)
{
	uint64_t address = decode_address_named(insn);
	bool is_slot = extents_find(search->slots, address).end;

	if (insn->flow == FLOW_CALL && (insn->target || is_slot))
		add_reference(search, REFERENCE_CALL, insn->next - 1, address);
	else if (insn->target ? !extent_holds(function, address)
			      : insn->flow == FLOW_JUMP && is_slot)
		add_reference(search, REFERENCE_JUMP, insn->address, address);
	else if (!insn->target && !decode_is_comparison(insn) &&
		 address == extents_find(&search->targets, address).start)
		add_reference(search, REFERENCE_POINTER, insn->address, address);
}

/* Where the instructions start is not known, so try every byte. */
static void suspect_all(struct search *search, struct extent code)
{
	struct instruction insn;

	for (uint64_t at = code.start; at < code.end && image_bytes(search->image, at, 1, NULL);
	     at++) {
		uint64_t address = decode(search->image, at, code.end, &insn)
					   ? decode_address_named(&insn)
					   : 0;

		if (!extent_holds(code, address) || address == code.start)
			add_reference(search, REFERENCE_JUMP, 0, address);
	}
}

/* Assembly may run off its end, and across padding into the next function. */
static void scan_end(struct search *search, struct extent code)
{
	struct part part __cleanup(part_free) = {};
	uint64_t next = code.end;

	while (next < code.end + MAX_PADDING && !image_extent_at(search->image, next).end)
		next++;
	if (!extents_find(&search->code, next).end)
		return;
	part_scan(&part, search->image, code);
	if (part.count && part.items[part.count - 1].to == next)
		add_reference(search, REFERENCE_JUMP, part.items[part.count - 1].from, next);
}

static void scan_candidate(struct search *search, struct extent code)
{
	struct instruction insn;
	uint64_t at = code.start;

	if (image_in_plt(search->image, at))
		return;
	if (image_extent_at(search->image, at).end) {
		for (; decode(search->image, at, code.end, &insn); at = insn.next)
			scan_instruction(search, &insn, code);
		scan_end(search, code);
	}
	if (at < code.end)
		suspect_all(search, code);
}

static void scan_candidates(struct search *search, const struct extents *candidates)
{
	uint64_t size = 0;

	for (size_t i = 0; i < candidates->count && size <= MAX_BYTES_DECODED; i++) {
		size += candidates->items[i].end - candidates->items[i].start;
		if (size <= MAX_BYTES_DECODED)
			scan_candidate(search, candidates->items[i]);
	}
	for (size_t i = 0; size > MAX_BYTES_DECODED && i < search->targets.count; i++)
		add_reference(search, REFERENCE_JUMP, 0, search->targets.items[i].start);
}

static void scan_data(void *context, const uint8_t *bytes, uint64_t address, size_t size)
{
	struct search *search = context;
	const struct extents *code = &search->code;
	uint64_t lowest = code->items[0].start, span = code->items[code->count - 1].end - lowest;
	/* Elsewhere a pointer needs a relocation, which is aligned even if the pointer is not. */
	size_t step = image_is_fixed(search->image) ? 1 : sizeof(uint64_t);
	uint64_t value;

	for (size_t at = -address % step; at + sizeof(value) <= size; at += step) {
		memcpy(&value, bytes + at, sizeof(value));
		if (value - lowest < span && extents_find(code, value).start == value)
			add_reference(search, REFERENCE_POINTER, 0, value);
	}
}

void references_find(const struct image *image, const struct extents *code,
		     const struct extents *slots, struct references *found)
{
	struct search search = { .image = image, .slots = slots, .found = found };
	const struct extents *plts = image_plts(image);
	struct extents candidates __cleanup(extents_free) = {};

	for (size_t i = 0; slots->count && i < plts->count; i++)
		find_stubs(&search, plts->items[i]);
	extents_add_all(&search.code, code);
	extents_sort(&search.code);
	extents_add_all(&search.targets, &search.code);
	extents_add_all(&search.targets, slots);
	extents_sort(&search.targets);
	if (search.targets.count)
		arch_find_referrers(image, &search.targets, &candidates);
	extents_sort(&candidates);
	scan_candidates(&search, &candidates);
	if (search.code.count)
		image_walk_data(image, scan_data, &search);
	image_release_pages(image);
	free(search.stubs.items);
	extents_free(&search.code);
	extents_free(&search.targets);
}
