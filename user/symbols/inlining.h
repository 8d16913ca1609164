/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies of a function that the compiler put into its callers, which no probe on it sees. */
#ifndef PERFGATE_SYMBOLS_INLINING_H
#define PERFGATE_SYMBOLS_INLINING_H

#include "elf/image.h"
#include "symbols/spelling.h"

struct inlining {
	size_t copies;
	/* One of the functions that hold a copy. */
	char caller[128];
	/* Bytes of DWARF read so far. The search gives up when they would take seconds. */
	uint64_t read;
	bool incomplete;
};

/* Add the copies in @image. @near, if not 0, is an address whose unit is read first. */
void inlining_find(struct inlining *inlining, const struct image *image,
		   const struct spelling *spelling, uint64_t near);

#endif
