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

/* Add the code of those that are in @image, sorted. */
void matches_extents(const struct matches *matches, const struct image *image,
		     struct extents *extents);

struct lookup {
	/* The name without its FILE. It points into the text that lookup_start() was given. */
	const char *typed;
	/* Set by the caller: FILE may be the bare name of a library that cannot be found yet. */
	bool file_may_come_later;
	/* FILE as it was typed, and the file if there is one yet. NULL for a bare FUNC. */
	char *file_name;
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
/* Find the matches anew, with the name taken as a glob or not. */
void lookup_again(struct lookup *lookup, bool glob);

/* For a file that was mapped after the start: is the name to be looked for in it? */
bool lookup_covers(const struct lookup *lookup, const struct image *image);
/* Add the functions that the name means in such a file. */
void lookup_in_late_image(struct lookup *lookup, const struct image *image,
			  struct matches *matches);

/* Warn if some of the function's code lies under another symbol, and may run outside its calls. */
void lookup_warn_of_inner_body(const struct lookup *lookup, const char *option);

/* The matches of a glob that can take no probe. */
struct passed_over {
	size_t count;
	/* The first of them, and why, as in "it REASON". */
	const char *symbol;
	char reason[256];
};

void passed_over_add(struct passed_over *passed, const char *symbol, const char *reason);
/* Warn of them. If they are all that there is, among @total, that is a failure. */
int passed_over_report(const struct passed_over *passed, const struct lookup *lookup, size_t total);

/* Tell the user that there is no such function, and what they may have meant. Returns -1. */
int lookup_report_missing(const struct lookup *lookup, const struct image_set *set);
void lookup_free(struct lookup *lookup);

#endif
