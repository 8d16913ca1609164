/* SPDX-License-Identifier: GPL-2.0-only */
/* Which lines of a perf map the jit:NAMEs mean, and what each name has found. */
#ifndef PERFGATE_UNWIND_JIT_NAMES_H
#define PERFGATE_UNWIND_JIT_NAMES_H

#include "bpf/shared/jit.h"
#include "unwind/predicates.h"
#include "util/text.h"

struct jit_name {
	const struct predicate *predicate;
	/* The first few different functions that matched. */
	struct strings found;
	/* The function that the name seems to mean, and the nearest to it. */
	char *function;
	struct suggestion nearest;
};

struct jit_names {
	struct jit_name items[MAX_PREDICATES];
	size_t count;
};

void jit_names_init(struct jit_names *names, const struct predicates *predicates);
/* The mark for code that a perf map calls @text. */
enum jit_mark jit_names_match(struct jit_names *names, const char *text);

/* Add a line for each name, with what it has matched so far. */
void jit_names_describe(const struct jit_names *names, struct strings *lines);
void jit_names_warn_of_unmatched(const struct jit_names *names);
void jit_names_free(struct jit_names *names);

#endif
