/* SPDX-License-Identifier: GPL-2.0-only */
/* From the name that a user types to a file's functions. */
#ifndef PERFGATE_SYMBOLS_NAMES_H
#define PERFGATE_SYMBOLS_NAMES_H

#include "elf/image.h"
#include "symbols/spelling.h"

/* Add the functions of @image or its debug file that match @spelling, each address once. */
void names_find(const struct image *image, const struct spelling *spelling, struct symbols *found);
void names_suggest(const struct image *image, struct suggestion *suggestion);

/* Does @image offer other files a function whose symbol is exactly @name? */
bool names_exported(const struct image *image, const char *name);

/* Another IFUNC that may choose the same code as @function does, or NULL. */
const char *names_ifunc_twin(const struct image *image, const struct symbol *function);

#endif
