/* SPDX-License-Identifier: GPL-2.0-only */
/* The ways out of one stretch of code: a function, or a cold part of one. */
#ifndef PERFGATE_SYMBOLS_PART_H
#define PERFGATE_SYMBOLS_PART_H

#include "elf/image.h"

enum way_kind {
	WAY_RETURN,
	/* To a known address, by a jump, a jump table or running off the end. */
	WAY_DIRECT,
	/* Through the pointer at a known address. */
	WAY_SLOT,
	WAY_UNKNOWN,
};

/* One way out: the instruction at @from leaves for @to. */
struct way {
	enum way_kind kind;
	uint64_t from, to;
};

struct part {
	struct way *items;
	size_t count;
	/* The lowest address within the part that it jumps to, or 0. */
	uint64_t first_label;
};

/* False if @extent holds anything but instructions, so that no probe in it is safe. */
bool part_scan(struct part *part, const struct image *image, struct extent extent);
void part_free(struct part *part);

#endif
