/* SPDX-License-Identifier: GPL-2.0-only */
/* --under and --not-under, as the user gave them. */
#ifndef PERFGATE_UNWIND_PREDICATES_H
#define PERFGATE_UNWIND_PREDICATES_H

#include <stdint.h>

#include "bpf/shared/unwind.h"
#include "util/list.h"

#define MAX_PREDICATES 64

enum code_kind {
	CODE_USER,
	CODE_KERNEL,
	CODE_SYSCALL,
	CODE_JIT,
};

struct predicate {
	/* "--under" or "--not-under", and its value, which the caller owns. */
	const char *option, *value;
	/* The value without its kind's prefix. */
	const char *name;
	enum code_kind kind;
	/* MARK_FOR_UNDER or MARK_FOR_NOT_UNDER. */
	uint8_t mark;
};

/* A zeroed one is empty. */
struct predicates {
	struct predicate items[MAX_PREDICATES];
	size_t count;
	bool keep_undecided;
};

/* These two return 0, or -1 after telling the user why. */
int predicates_add(struct predicates *predicates, uint8_t mark, const char *value);
int predicates_check(const struct predicates *predicates);

/* As on the command line. To be freed. */
char *predicates_as_typed(const struct predicates *predicates);

#endif
