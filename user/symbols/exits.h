/* SPDX-License-Identifier: GPL-2.0-only */
/* The probes that see a function's calls begin and end. */
#ifndef PERFGATE_SYMBOLS_EXITS_H
#define PERFGATE_SYMBOLS_EXITS_H

#include "elf/site.h"

/* The most that one recording may have. A search gives up when it has found more. */
#define MAX_PROBES 16384

struct exits {
	struct sites sites;
	/* An entry may be reached again by a jump, within the same call. */
	bool may_repeat;
	/* The function jumps to other code, which may be the entry of another gated function. */
	bool jumps_out;
	/* How many instructions run before an entry's probe, if they do work that is worth a warning. */
	unsigned int unprobed_lead;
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
const char *exits_find_entries(const struct images *scope, const struct image *image,
			       const struct symbol *function, struct exits *exits);
void exits_free(struct exits *exits);

#endif
