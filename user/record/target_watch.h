/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeping an eye on a running target, for what perf does not notice or tell. */
#ifndef PERFGATE_RECORD_TARGET_WATCH_H
#define PERFGATE_RECORD_TARGET_WATCH_H

#include "gate/gate.h"

/* A zeroed one watches nothing. */
struct target_watch {
	const struct target *target;
	/* The threads that perf has put its events on. */
	struct ints threads;
	uint64_t next_look;
	/* How often perf had gone to sleep by the last look, and for how many looks it has not. */
	long perf_sleeps;
	int sleepless_looks;
};

/* Just before perf starts. */
void target_watch_begin(struct target_watch *watch, const struct target *target);
/* When target_watch_look() is next due. */
uint64_t target_watch_deadline(const struct target_watch *watch);
/* Returns whether all of the target has ended, where perf cannot tell. */
bool target_watch_look(struct target_watch *watch, struct gate *gate, pid_t perf);
void target_watch_free(struct target_watch *watch);

#endif
