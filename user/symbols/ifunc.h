/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFGATE_SYMBOLS_IFUNC_H
#define PERFGATE_SYMBOLS_IFUNC_H

#include "elf/site.h"

/* Add each function that @resolver may choose. False if it may choose one that we cannot see. */
bool ifunc_candidates(const struct image *image, uint64_t resolver, struct sites *candidates);

#endif
