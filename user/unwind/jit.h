/* SPDX-License-Identifier: GPL-2.0-only */
/* jit:NAME: following the perf maps of the recorded processes, and keeping the filter up to date. */
#ifndef PERFGATE_UNWIND_JIT_H
#define PERFGATE_UNWIND_JIT_H

#include "gate/gate.h"
#include "unwind/predicates.h"

struct jit;

/*
 * Check the target's runtimes, and add what --dry-run prints to @description. Functions that fail
 * have told the user why.
 */
struct jit *jit_plan(const struct predicates *predicates, const struct target *target,
		     struct strings *description);
/* Before and after the gate is loaded. @epoll becomes readable when there is something to serve. */
void jit_configure(struct jit *jit, struct gate *gate);
int jit_start(struct jit *jit, int epoll);
/* Others are followed from their birth to one of these, or from their first sample. */
void jit_follow(struct jit *jit, const struct target *target);

/* Returns when to call it again at the latest. */
uint64_t jit_serve(struct jit *jit);

/* Give the last warnings, and add @lines for the account. */
void jit_conclude(struct jit *jit, struct strings *lines);
void jit_free(struct jit *jit);

#endif
