// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "arch/jumps.h"
#include "symbols/names.h"
#include "symbols/part.h"

enum byte_mark {
	STARTS_INSTRUCTION = 1,
	JUMPED_TO = 2,
};

struct scan {
	const struct image *image;
	struct extent extent;
	struct part *part;
	/* A mask of enum byte_mark for each byte of the extent. */
	uint8_t *marks;
	struct jump_tracker *jumps;
	bool holds_data;
	/* The starts of the function's other parts, by their names. Few scans need them. */
	struct addresses siblings;
	bool siblings_listed;
};

static void scan_free(struct scan *scan)
{
	free(scan->siblings.items);
}

static void add_way(struct scan *scan, enum way_kind kind, uint64_t from, uint64_t to)
{
	list_add(scan->part, (struct way){ kind, from, to });
}

static void note_label(struct scan *scan, uint64_t label)
{
	if (!scan->part->first_label || label < scan->part->first_label)
		scan->part->first_label = label;
}

static const struct addresses *siblings_of(struct scan *scan)
{
	const struct image *image = scan->image;
	const struct symbols *functions = image_functions(image_debuginfo(image) ?: image);
	const char *name = scan->siblings_listed ? NULL : names_at(image, scan->extent.start);

	scan->siblings_listed = true;
	for (size_t i = 0; name && i < functions->count; i++)
		if (spelling_is_part_beside(functions->items[i].name, name) &&
		    !extent_holds(scan->extent, functions->items[i].address))
			list_add(&scan->siblings, functions->items[i].address);
	return &scan->siblings;
}

static bool is_in_sibling(struct scan *scan, uint64_t address)
{
	const struct addresses *siblings = siblings_of(scan);
	uint64_t start = image_extent_at(scan->image, address).start;

	for (size_t i = 0; i < siblings->count; i++)
		if (siblings->items[i] == start)
			return true;
	return false;
}

static void add_cases(struct scan *scan, const struct instruction *jump,
		      const struct addresses *cases)
{
	for (size_t i = 0; i < cases->count; i++)
		add_way(scan, WAY_DIRECT, jump->address, cases->items[i]);
}

static void scan_indirect_jump(struct scan *scan, const struct instruction *jump)
{
	struct addresses cases = {};

	if (jump_tracker_is_local(scan->jumps, jump, &cases)) {
		add_cases(scan, jump, &cases);
	} else if (jump_is_marked_as_switch(jump) ||
		   jump_frame_state(scan->image, jump->address) == FRAME_IN_USE ||
		   (cases.count && is_in_sibling(scan, cases.items[0]))) {
		/*
		 * No tail call, which gives up the frame first. The table's address or its bound
		 * may be in another part, so the names of the parts are the better guide.
		 */
		add_cases(scan, jump, siblings_of(scan)->count ? &scan->siblings : &cases);
	} else {
		add_way(scan, jump->memory ? WAY_SLOT : WAY_UNKNOWN, jump->address, jump->memory);
	}
	free(cases.items);
}

static void scan_instruction(struct scan *scan, const struct instruction *insn)
{
	uint8_t *mark = &scan->marks[insn->address - scan->extent.start];

	*mark |= STARTS_INSTRUCTION;
	mark[decode_optional_prefix(insn)] |= STARTS_INSTRUCTION;

	/* What the code reads as data must get no probe, though it may decode. */
	if (extent_holds(scan->extent, insn->memory)) {
		scan->holds_data |= !decode_only_computes_address(insn);
		scan->marks[insn->memory - scan->extent.start] |= JUMPED_TO;
	}

	if (jump_is_disguised(insn, scan->extent)) {
		add_way(scan, WAY_UNKNOWN, insn->address, 0);
	} else if (insn->flow == FLOW_RETURN) {
		add_way(scan, WAY_RETURN, insn->address, 0);
	} else if (insn->flow != FLOW_JUMP && insn->flow != FLOW_BRANCH) {
		jump_tracker_step(scan->jumps, insn);
	} else if (!insn->target) {
		scan_indirect_jump(scan, insn);
	} else if (extent_holds(scan->extent, insn->target)) {
		scan->marks[insn->target - scan->extent.start] |= JUMPED_TO;
		note_label(scan, insn->target);
	} else if (!jump_comes_back(insn)) {
		add_way(scan, WAY_DIRECT, insn->address, insn->target);
	}
}

/* Assembly may run on into the next function, across padding. */
static void scan_end(struct scan *scan, const struct instruction *last)
{
	uint64_t next = scan->extent.end;
	struct instruction padding;

	/* A call at the very end is to a function that never returns. */
	if (last->flow != FLOW_ON && last->flow != FLOW_BRANCH)
		return;
	while (!image_extent_at(scan->image, next).end &&
	       decode(scan->image, next, UINT64_MAX, &padding) && decode_is_nop(&padding))
		next = padding.next;
	if (image_extent_at(scan->image, next).end)
		add_way(scan, WAY_DIRECT, last->address, next);
}

bool part_scan(struct part *part, const struct image *image, struct extent extent)
{
	struct scan scan __cleanup(scan_free) = { .image = image, .extent = extent, .part = part };
	struct instruction insn, last = { .flow = FLOW_STOP };
	uint64_t size = extent.end - extent.start;
	struct jump_tracker *jumps __free = NULL;
	uint8_t *marks __free = NULL;

	if (!size || !image_bytes(image, extent.start, size, NULL))
		return false;
	marks = xzalloc(size);
	jumps = jump_tracker_new(image, extent);
	scan.marks = marks;
	scan.jumps = jumps;
	for (uint64_t at = extent.start; at < extent.end; at = insn.next) {
		if (!decode(image, at, extent.end, &insn))
			return false;
		scan_instruction(&scan, &insn);
		if (!decode_is_nop(&insn)) {
			last.flow = insn.flow;
			last.address = insn.address;
		}
	}
	scan_end(&scan, &last);
	/* A jump into the middle of an instruction means that we misread the code. */
	return !scan.holds_data && !memchr(marks, JUMPED_TO, size);
}

void part_free(struct part *part)
{
	free(part->items);
	*part = (struct part){};
}
