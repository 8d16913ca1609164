/* SPDX-License-Identifier: GPL-2.0-only */
/* Where one probe sees a function's calls begin, and the code that runs in their frames after it. */
#ifndef PERFGATE_SYMBOLS_TIMED_CODE_H
#define PERFGATE_SYMBOLS_TIMED_CODE_H

#include "arch/probe.h"
#include "symbols/ranges.h"

struct timed_entry {
	const struct image *image;
	/* It lives as long as the image. */
	const char *name;
	uint64_t function;
	struct entry_probe probe;
};

struct timed_entries {
	struct timed_entry *items;
	size_t count;
};

struct timed_request {
	/* FUNC, FILE:FUNC or FILE:0xADDRESS. */
	const char *name;
	/* The probe must find the arguments as the caller left them. */
	bool reads_arguments;
	struct image_set *images;
	const struct target *target;
};

/* Add to @entries and @ranges. Returns -1 after telling the user why the calls cannot be timed so. */
int timed_code_find(const struct timed_request *request, struct timed_entries *entries,
		    struct code_ranges *ranges);

#endif
