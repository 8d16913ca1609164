/* SPDX-License-Identifier: GPL-2.0-only */
/* The marks that keep a function in sight after it has left its own code by a jump. */
#ifndef PERFGATE_SYMBOLS_TAIL_CALLS_H
#define PERFGATE_SYMBOLS_TAIL_CALLS_H

#include "symbols/jump_graph.h"
#include "symbols/ranges.h"

/* An exported function whose calls must be marked in every file. */
struct watched_export {
	char *name;
	enum mark_shift mark;
	/* No warning has been given, because nothing but direct calls was found. */
	bool only_called;
};

struct tail_calls {
	/* For messages. */
	const char *option;
	struct watched_export *items;
	size_t count;
};

/*
 * Add the ranges for the unnamed code of @graph and for the calls in it, and warn of the tail
 * calls that they do not cover. With @alone, its scope may lack files that call into it.
 */
void tail_calls_mark(struct tail_calls *tails, struct jump_graph *graph, bool alone,
		     struct code_ranges *ranges);
/* Add the calls that a new file makes into the earlier graphs. */
void tail_calls_extend(struct tail_calls *tails, const struct image *image,
		       struct code_ranges *ranges);
void tail_calls_free(struct tail_calls *tails);

#endif
