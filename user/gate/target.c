// SPDX-License-Identifier: GPL-2.0-only
#include "gate/target.h"
#include "util/process.h"

void target_list_threads(const struct target *target, struct ints *tids)
{
	for (size_t i = 0; i < target->tids.count; i++)
		list_add(tids, target->tids.items[i]);
	/* A process that has gone has no threads, and perf reports that. */
	for (size_t i = 0; i < target->pids.count; i++)
		process_list(target->pids.items[i], "task", tids);
}
