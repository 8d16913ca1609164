/* SPDX-License-Identifier: GPL-2.0-only */
/* Where functions and their parts begin and end, which .eh_frame says even in a stripped file. */
#ifndef PERFGATE_ELF_EXTENTS_H
#define PERFGATE_ELF_EXTENTS_H

#include <libelf.h>
#include <stdint.h>

#include "util/list.h"

struct extent {
	uint64_t start, end;
};

struct extents {
	struct extent *items;
	size_t count;
};

static inline bool extent_holds(struct extent extent, uint64_t address)
{
	return address >= extent.start && address < extent.end;
}

/* Add those of the entries in @elf's .eh_frame. */
void extents_add_frames(struct extents *extents, Elf *elf);
void extents_add_all(struct extents *extents, const struct extents *more);
/* Sort them, and join those that overlap. */
void extents_sort(struct extents *extents);
/* In sorted extents: the one that holds @address, or an empty one. */
struct extent extents_find(const struct extents *extents, uint64_t address);
/* In sorted extents: the first start after @address, or UINT64_MAX. */
uint64_t extents_next(const struct extents *extents, uint64_t address);
void extents_free(struct extents *extents);

#endif
