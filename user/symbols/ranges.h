/* SPDX-License-Identifier: GPL-2.0-only */
/* The code whose presence on a stack shows that a named function is under way. */
#ifndef PERFGATE_SYMBOLS_RANGES_H
#define PERFGATE_SYMBOLS_RANGES_H

#include "bpf/shared/unwind.h"
#include "symbols/image_set.h"

struct code_range {
	const struct image *image;
	/* Addresses in the file, as nm shows them. A caller's frame counts as at the last byte of its call. */
	uint64_t start, end;
	enum mark_shift mark;
	/* For --dry-run: a literal such as "function", "cold" or "inlined", and whose code it is. */
	const char *what;
	char *label;
};

struct code_ranges {
	struct code_range *items;
	size_t count;
};

void code_ranges_add(struct code_ranges *ranges, const struct image *image, struct extent extent,
		     enum mark_shift mark, const char *what, const char *label);
void code_ranges_free(struct code_ranges *ranges);

/* One name, as --in takes them: FUNC, FILE:FUNC or FILE:0xADDRESS. */
struct range_search;

/*
 * Add the ranges in the files of @set, to which it adds those of @target and any that @name
 * names. Warns of calls that the ranges will miss. @option is for messages, and is not copied.
 * Returns NULL after telling the user why there is no such function.
 */
struct range_search *range_search_start(const char *option, const char *name, struct image_set *set,
					const struct target *target, struct code_ranges *ranges);
/* Add the ranges in the files that other names have brought into @set. Once, after all of them. */
void range_search_catch_up(struct range_search *search, const struct image_set *set,
			   struct code_ranges *ranges);
/* Add the ranges in a file that a recorded process has mapped since, and that is not in the set. */
void range_search_extend(struct range_search *search, const struct image *image,
			 struct code_ranges *ranges);
void range_search_free(struct range_search *search);

#endif
