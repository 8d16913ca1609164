/* SPDX-License-Identifier: GPL-2.0-only */
/* From the name that a user types to a file's functions. */
#ifndef PERFGATE_SYMBOLS_NAMES_H
#define PERFGATE_SYMBOLS_NAMES_H

#include "elf/image.h"
#include "symbols/spelling.h"

bool names_means(const struct image *image, const struct spelling *spelling,
		 const struct symbol *function);
/* Add the functions of @image or its debug file that match @spelling, each address once. */
void names_find(const struct image *image, const struct spelling *spelling, struct symbols *found);
/* Add the parts that were split from those, but none that the linker has merged with other code. */
void names_find_parts(const struct image *image, const struct spelling *spelling,
		      struct symbols *found);
/* The symbol of some code that was written inside such a function; see spelling_encloses(). */
const char *names_inner_body(const struct image *image, const struct spelling *spelling,
			     bool lambdas);
/* A symbol of the function that starts at @address, or NULL. */
const char *names_at(const struct image *image, uint64_t address);
void names_suggest(const struct image *image, struct suggestion *suggestion);

/* Does @image offer other files a function whose symbol is exactly @name? */
bool names_exported(const struct image *image, const char *name);

/* Another IFUNC that may choose the same code as @function does, or NULL. */
const char *names_ifunc_twin(const struct image *image, const struct symbol *function);

#endif
