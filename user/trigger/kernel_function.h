/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel functions of one recording. */
#ifndef PERFGATE_TRIGGER_KERNEL_FUNCTION_H
#define PERFGATE_TRIGGER_KERNEL_FUNCTION_H

#include <stdint.h>

#include "util/list.h"

#define MAX_KERNEL_FUNCTIONS 64

struct kernel_function {
	char *name;
	uint64_t address;
	/* Another function has the same name, so the name cannot stand for this one. */
	bool ambiguous;
	/* Whether --in names it, and the points that it is. */
	bool gated;
	uint16_t entry_points, return_points;
};

struct kernel_functions {
	struct kernel_function *items;
	size_t count;
	bool has_kprobes;
	/* Not to try fentry first. */
	bool kprobes_only;
};

#endif
