/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding the running kernel's functions by name. */
#ifndef PERFGATE_SYMBOLS_KALLSYMS_H
#define PERFGATE_SYMBOLS_KALLSYMS_H

#include <stdint.h>

#include "util/list.h"

struct kernel_symbol {
	char *name;
	/* 0 for a reader without privilege. */
	uint64_t address;
};

struct kernel_start {
	uint64_t address;
	bool is_return_thunk;
};

struct kernel_symbols {
	struct kernel_symbol *items;
	size_t count;
	/* Where every function of the kernel begins, matching or not. */
	struct {
		struct kernel_start *items;
		size_t count;
	} starts;
};

/* Add those that @pattern matches. If there are none, tell the user why and return -1. */
int kallsyms_find(const char *pattern, bool with_cold_parts, struct kernel_symbols *found);
/* Where the next function after @address begins, or 0. */
uint64_t kernel_symbols_next(const struct kernel_symbols *found, uint64_t address);
bool kernel_symbols_is_return_thunk(const struct kernel_symbols *found, uint64_t address);
void kernel_symbols_free(struct kernel_symbols *symbols);

#endif
