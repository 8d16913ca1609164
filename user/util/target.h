/* SPDX-License-Identifier: GPL-2.0-only */
/* Who is recorded, and so who may open a window. */
#ifndef PERFGATE_UTIL_TARGET_H
#define PERFGATE_UTIL_TARGET_H

#include "util/list.h"

struct target {
	/* The processes given with -p. */
	struct ints roots;
	/* The roots and their descendants, or the command once it has been forked. */
	struct ints pids;
	/* The threads given with -t. */
	struct ints tids;
	/* The command's file, if the command is what to look functions up in. */
	const char *program;
	/* Its arguments, where program is set. */
	char *const *argv;
	bool system_wide;
	bool follow_children;
	/* It is not system-wide, yet perf samples on every CPU, and the gate picks its tasks. */
	bool per_cpu;
};

/* Add the ids of the target's threads as they are now. Returns 0 or -errno. */
int target_list_threads(const struct target *target, struct ints *tids);

/* Bring pids up to date with the descendants of the roots, except perfgate and its children. */
void target_refresh(struct target *target);
void target_free(struct target *target);

#endif
