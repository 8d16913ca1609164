/* SPDX-License-Identifier: GPL-2.0-only */
/* The probes that see a function's calls begin and end. */
#ifndef PERFGATE_SYMBOLS_EXITS_H
#define PERFGATE_SYMBOLS_EXITS_H

#include "symbols/site.h"

/* No recording has more, so no search need find more. */
#define MAX_PROBES 16384

struct exits {
	struct sites sites;
	/* An entry may be reached again by a jump, within the same call. */
	bool may_repeat;
	/* So may the entry of another function. */
	bool jumps_out;
	/* NULL, or why some calls may be cut short at a tail call, as in "it REASON". */
	const char *doubt;
};

/*
 * @scope is the files that may be loaded beside @image. Returns NULL, or why
 * @function cannot be gated, as in "it REASON".
 */
const char *exits_find(const struct images *scope, const struct image *image,
		       const struct symbol *function, struct exits *exits);
/* The same, but it finds only where calls begin. */
const char *exits_find_entries(const struct image *image, const struct symbol *function,
			       struct exits *exits);
void exits_free(struct exits *exits);

#endif
