/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding the file that holds what was stripped from another. */
#ifndef PERFGATE_SYMBOLS_DEBUGINFO_H
#define PERFGATE_SYMBOLS_DEBUGINFO_H

#include "elf/image.h"

/*
 * Give @image its debug file and its dwz file, looking by build id and by link, under @root and
 * then under ours. Adds to @mismatched the files that have the right name and are of another build.
 */
void debuginfo_attach(struct image *image, const char *root, struct strings *mismatched);
/* The same from debuginfod, if @image is stripped and has no debug file. True if it got one. */
bool debuginfo_download(struct image *image);

/* Do both have a build id, and the same? */
bool debuginfo_same_build(const struct image *a, const struct image *b);

#endif
