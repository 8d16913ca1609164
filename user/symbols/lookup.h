/* SPDX-License-Identifier: GPL-2.0-only */
/* From a typed name to its functions, with the reason when there are none. */
#ifndef PERFGATE_SYMBOLS_LOOKUP_H
#define PERFGATE_SYMBOLS_LOOKUP_H

#include "symbols/image_set.h"
#include "symbols/spelling.h"

struct match {
	const struct image *image;
	struct symbol function;
};

struct matches {
	struct match *items;
	size_t count;
};

struct lookup {
	/* The name without its FILE. It points into the text that lookup_start() was given. */
	const char *typed;
	/* The file that was named, or NULL for a bare FUNC. */
	const struct image *file;
	/* Where it was looked for: that file, or those of the target. */
	struct images images;
	/* Either an address was typed, or this is how the name is compared. */
	bool by_address;
	struct spelling spelling;
	/* In the order of their files, and then of their addresses. */
	struct matches matches;
};

/*
 * @name is FUNC, FILE:FUNC or FILE:0xADDRESS, as given to @option. A name that no symbol has is
 * no failure, since it may be inlined. On failure the user has been told why.
 */
int lookup_start(struct lookup *lookup, const char *option, const char *name, struct image_set *set,
		 const struct target *target);
/* Add the functions that the name means in any one file. */
void lookup_in_image(const struct lookup *lookup, const struct image *image,
		     struct matches *matches);
/* Tell the user that there is no such function, and what they may have meant. Returns -1. */
int lookup_report_missing(const struct lookup *lookup, const struct image_set *set);
void lookup_free(struct lookup *lookup);

#endif
