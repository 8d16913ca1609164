// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <unistd.h>

#include "util/target.h"
#include "util/process.h"

int target_list_threads(const struct target *target, struct ints *tids)
{
	for (size_t i = 0; i < target->tids.count; i++)
		list_add(tids, target->tids.items[i]);
	for (size_t i = 0; i < target->pids.count; i++) {
		int error = process_list(target->pids.items[i], "task", tids);

		/* A process that has gone has no threads, and perf reports that. */
		if (error && error != -ENOENT && error != -ESRCH)
			return error;
	}
	return 0;
}

static pid_t parent_of(pid_t pid)
{
	char *parent __free = process_status(pid, "PPid");

	return parent ? (pid_t)strtol(parent, NULL, 10) : 0;
}

/* A zombie process may still have live threads. perf needs at least one. */
static bool is_alive(pid_t pid)
{
	char *threads __free = process_status(pid, "Threads");

	return threads && (!process_has_ended(pid) || strtol(threads, NULL, 10) > 1);
}

void target_refresh(struct target *target)
{
	struct ints all __cleanup(ints_free) = {}, parents __cleanup(ints_free) = {};

	if (!target->roots.count)
		return;
	target->pids.count = 0;
	for (size_t i = 0; i < target->roots.count; i++)
		list_add(&target->pids, target->roots.items[i]);
	if (!target->follow_children)
		return;
	process_list_all(&all);
	for (size_t i = 0; i < all.count; i++)
		list_add(&parents, parent_of(all.items[i]));
	for (size_t next = 0; next < target->pids.count; next++)
		for (size_t i = 0; i < all.count; i++)
			if (parents.items[i] == target->pids.items[next] &&
			    all.items[i] != getpid() &&
			    !ints_contain(&target->pids, all.items[i]) && is_alive(all.items[i]))
				list_add(&target->pids, all.items[i]);
}

void target_free(struct target *target)
{
	ints_free(&target->roots);
	ints_free(&target->pids);
	ints_free(&target->tids);
}
