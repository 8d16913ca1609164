/* SPDX-License-Identifier: GPL-2.0-only */
/* From a span to its functions, with the reason when there are none. */
#ifndef PERFGATE_SYMBOLS_LOOKUP_H
#define PERFGATE_SYMBOLS_LOOKUP_H

#include "symbols/image_set.h"

#define MAX_FUNCTIONS 4096

struct match {
	const struct image *image;
	struct symbol function;
};

struct matches {
	struct match *items;
	size_t count;
};

/* @span is FUNC, FILE:FUNC or FILE:0xADDRESS. On failure the user has been told why. */
int lookup_span(struct image_set *set, const char *span, const struct target *target,
		struct matches *matches);

#endif
