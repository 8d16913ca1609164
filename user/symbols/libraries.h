/* SPDX-License-Identifier: GPL-2.0-only */
/* Which libraries a file will load, found without running any code that the file chooses. */
#ifndef PERFGATE_SYMBOLS_LIBRARIES_H
#define PERFGATE_SYMBOLS_LIBRARIES_H

#include "elf/image.h"

/* Add their paths, and that of its loader. @image must have been opened by its path. */
void libraries_list(const struct image *image, struct strings *paths);

#endif
