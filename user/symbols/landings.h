/* SPDX-License-Identifier: GPL-2.0-only */
/* Code that takes a thread out of its calls without returning from them. */
#ifndef PERFGATE_SYMBOLS_LANDINGS_H
#define PERFGATE_SYMBOLS_LANDINGS_H

#include "symbols/site.h"

/* Add the last instruction of each longjmp and unwinder, and each switch of fibers. */
void landings_find(const struct image *image, struct sites *sites);

#endif
