// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "arch/jumps.h"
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
};

static void add_way(struct scan *scan, enum way_kind kind, uint64_t from, uint64_t to)
{
	list_add(scan->part, (struct way){ kind, from, to });
}

static void note_label(struct scan *scan, uint64_t label)
{
	if (!scan->part->first_label || label < scan->part->first_label)
		scan->part->first_label = label;
}

static void scan_indirect_jump(struct scan *scan, const struct instruction *jump)
{
	struct addresses cold_cases = {};

	if (jump_tracker_is_local(scan->jumps, jump, &cold_cases)) {
		for (size_t i = 0; i < cold_cases.count; i++)
			add_way(scan, WAY_DIRECT, jump->address, cold_cases.items[i]);
	} else if (image_frame_at(scan->image, jump->address) != FRAME_IN_USE) {
		/* Only then can it be a tail call, which gives up the frame first. */
		add_way(scan, jump->memory ? WAY_SLOT : WAY_UNKNOWN, jump->address, jump->memory);
	}
	free(cold_cases.items);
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
	} else {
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
	struct scan scan = { .image = image, .extent = extent, .part = part };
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
