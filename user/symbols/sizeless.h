/* SPDX-License-Identifier: GPL-2.0-only */
/* Functions whose symbols have no size or no type, as in assembly and C's start-up code. */
#ifndef PERFGATE_SYMBOLS_SIZELESS_H
#define PERFGATE_SYMBOLS_SIZELESS_H

#include "elf/image.h"

/* Find where they end, and add them to @image. Again if it is given a debug file later. */
void sizeless_add(struct image *image);
/* NULL, or why a glob must not put probes on @function, as in "it REASON". */
const char *sizeless_doubt(const struct image *image, const struct symbol *function);

#endif
