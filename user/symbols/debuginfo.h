/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding the file that holds what was stripped from another. */
#ifndef PERFGATE_SYMBOLS_DEBUGINFO_H
#define PERFGATE_SYMBOLS_DEBUGINFO_H

#include "elf/image.h"

/*
 * Look by build id and by debuglink, under @root and then under ours. Adds to
 * @mismatched the files that have the right name and belong to another build.
 */
struct image *debuginfo_open(const struct image *image, const char *root,
			     struct strings *mismatched);

/* Do both have a build id, and the same? */
bool debuginfo_same_build(const struct image *a, const struct image *b);

#endif
