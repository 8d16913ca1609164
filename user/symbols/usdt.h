/* SPDX-License-Identifier: GPL-2.0-only */
/* The static probes that a file declares in its SystemTap notes. */
#ifndef PERFGATE_SYMBOLS_USDT_H
#define PERFGATE_SYMBOLS_USDT_H

#include "bpf/shared/values.h"
#include "elf/image.h"

#define MAX_USDT_ARGUMENTS 12

struct usdt {
	/* These live as long as the image. */
	const char *provider, *name, *arguments;
	uint64_t address;
	/* In the file, or 0 if it has none. */
	uint64_t semaphore_offset;
};

struct usdts {
	struct usdt *items;
	size_t count;
};

/* Notes that are malformed, or that point at no nop, are left out. */
void usdts_find(const struct image *image, struct usdts *usdts);
/* How to fetch each, with no steps for one of no known form. Returns how many there are. */
size_t usdt_read_arguments(const struct image *image, const struct usdt *usdt,
			   struct formula formulas[MAX_USDT_ARGUMENTS]);

static inline void usdts_free(struct usdts *usdts)
{
	free(usdts->items);
}

#endif
