/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a function is entered and left. */
#ifndef PERFGATE_SYMBOLS_EXITS_H
#define PERFGATE_SYMBOLS_EXITS_H

#include "symbols/image.h"

/* Places are offsets in the file. */
struct exits {
	uint64_t entry;
	/* The function jumps back to its first instruction. */
	bool loops_to_entry;
	struct {
		uint64_t *items;
		size_t count;
	} returns;
};

/* Returns NULL, or why probes cannot see every call of @function, as in "it REASON". */
const char *exits_find(const struct image *image, const struct symbol *function,
		       struct exits *exits);
void exits_free(struct exits *exits);

#endif
