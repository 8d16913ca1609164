/* SPDX-License-Identifier: GPL-2.0-only */
/* Searching all the code of a file. Decoding it all is slow, so byte patterns pick the candidates. */
#ifndef PERFGATE_ARCH_SEARCH_H
#define PERFGATE_ARCH_SEARCH_H

#include "elf/site.h"

/* Add the function that holds @address, unless it was added last. False if none is known. */
static inline bool arch_add_function_at(const struct image *image, uint64_t address,
					struct extents *candidates)
{
	struct extent function = image_extent_at(image, address);

	if (function.end && (!candidates->count ||
			     candidates->items[candidates->count - 1].start != function.start))
		list_add(candidates, function);
	return function.end;
}

/*
 * Add each function that may refer to an address in @targets, which is sorted and not empty.
 * Where no function is known, add the few bytes that may be the instruction.
 */
void arch_find_referrers(const struct image *image, const struct extents *targets,
			 struct extents *candidates);

/* Add each function that may load the stack pointer. */
void arch_find_stack_loaders(const struct image *image, struct extents *candidates);

/* Add the start and the end of a longjmp or an unwinder, or a switch of fibers, in @function. */
void arch_find_landings(const struct image *image, struct extent function, struct sites *sites);

#endif
