/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies of a function that the compiler put into its callers, which no probe on it sees. */
#ifndef PERFGATE_SYMBOLS_INLINING_H
#define PERFGATE_SYMBOLS_INLINING_H

#include "elf/image.h"
#include "symbols/spelling.h"

struct inlining {
	/* Bytes of DWARF that may yet be read. libdw reads about 100 MB a second. */
	int64_t budget;
	/* If not NULL, it is given each stretch of each copy. */
	void (*visit)(void *context, struct extent code, const char *caller);
	void *context;

	size_t copies;
	/* One of the functions that hold a copy. */
	char caller[128];
	/* NULL, or why there may be more copies, as in "FILE REASON". */
	const char *doubt;
};

/*
 * Add the copies in @image. @bodies, which is sorted, holds the functions that the name means
 * there. Their copies count too, whatever DWARF calls them.
 */
void inlining_find(struct inlining *inlining, const struct image *image,
		   const struct spelling *spelling, const struct extents *bodies);

#endif
