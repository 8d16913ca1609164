// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "attach/subjects.h"
#include "engine/event.h"
#include "gate/tasks.h"
#include "util/diag.h"
#include "util/process.h"

#define MAX_ADOPT_ROUNDS 4

static void add_once(struct ints *ids, int id)
{
	if (!ints_contain(ids, id))
		list_add(ids, id);
}

/*
 * Add the tasks that @scan records to @recorded, and their processes to @pids. An
 * inherited event stands for whole processes, as threads may outrun any list.
 */
static int gather(const struct gate *gate, const struct scan *scan, struct target *recorded,
		  struct ints *pids)
{
	struct task_list *tasks __free = xzalloc(sizeof(*tasks));
	pid_t self = getpid();

	for (size_t i = 0; i < scan->count; i++) {
		const struct sampler *sampler = &scan->items[i];

		if (!sampler->facts.per_task)
			continue;
		if (event_list_tasks(gate, sampler->fd, tasks))
			return -1;
		for (size_t j = 0; j < tasks->count; j++) {
			pid_t tid = (pid_t)tasks->items[j].tid, pid = (pid_t)tasks->items[j].pid;

			if (pid == self)
				continue;
			add_once(pids, pid);
			if (sampler->facts.inherit)
				add_once(&recorded->pids, pid);
			else
				add_once(&recorded->tids, tid);
		}
	}
	if (recorded->pids.count + recorded->tids.count <= MAX_TARGETS)
		return 0;
	return fail("the profiler records more than %d threads or processes\n"
		    "  profile whole CPUs or a cgroup instead (-a, -G)",
		    MAX_TARGETS);
}

int subjects_find(struct subjects *subjects, const struct gate *scout, const struct scan *scan)
{
	struct target recorded __cleanup(target_free) = {};
	struct target *target = &subjects->target;

	for (size_t i = 0; i < scan->count; i++) {
		target->system_wide |= !scan->items[i].facts.per_task;
		target->follow_children |= scan->items[i].facts.inherit;
	}
	if (gather(scout, scan, &recorded, &target->pids))
		return -1;
	if (target->system_wide || target->pids.count)
		return 0;
	return fail("all that %s records has ended\n  attach while its target is running",
		    subjects->profiler->name);
}

int subjects_exclude_profiler(const struct subjects *subjects)
{
	struct target profiler = { .pids = { &(int){ subjects->profiler->pid }, 1 } };

	/* Otherwise it opens windows only where it has events on its own threads. */
	if (!subjects->target.system_wide)
		return 0;
	return gate_mark(gating_gate(subjects->gating), &profiler, ROLE_EXCLUDED);
}

int subjects_check(const struct subjects *subjects, const struct event_facts *event)
{
	const char *name = subjects->profiler->name;

	if (!subjects->triggered)
		return 0;
	if (event->per_task == subjects->target.system_wide)
		return fail(
			"%s records both whole CPUs and chosen threads, and windows can follow only one kind\n"
			"  record one kind, or gate it with the switch alone (--off)",
			name);
	if (event->inherit && !subjects->target.follow_children)
		return fail(
			"%s has begun to follow new threads and children, which this gate does not\n"
			"  attach again",
			name);
	return 0;
}

/* Their ids may be reused by new processes, which will need probes of their own. */
static void forget_reaped(struct ints *pids)
{
	size_t kept = 0;

	for (size_t i = 0; i < pids->count; i++)
		if (getpgid(pids->items[i]) >= 0)
			pids->items[kept++] = pids->items[i];
	pids->count = kept;
}

/* Returns whether it found a new process, or -1. */
static int adopt_tasks(struct subjects *subjects, const struct scan *scan)
{
	struct ints pids __cleanup(ints_free) = {}, fresh __cleanup(ints_free) = {};
	struct target recorded __cleanup(target_free) = {};
	struct gate *gate = gating_gate(subjects->gating);

	if (gather(gate, scan, &recorded, &pids) || gate_admit(gate, &recorded))
		return -1;
	for (size_t i = 0; i < pids.count; i++) {
		if (ints_contain(&subjects->target.pids, pids.items[i]))
			continue;
		list_add(&subjects->target.pids, pids.items[i]);
		list_add(&fresh, pids.items[i]);
	}
	if (!fresh.count)
		return 0;
	return gating_probe_more(subjects->gating, &fresh) ?: 1;
}

int subjects_adopt(struct subjects *subjects, const struct scan *scan)
{
	int found = 1;

	if (!subjects->triggered || !scan->count)
		return 0;
	if (subjects->target.system_wide) {
		for (size_t i = 0; i < scan->count; i++)
			if (gate_cover(gating_gate(subjects->gating), &scan->items[i].facts))
				return -1;
		return 0;
	}
	forget_reaped(&subjects->target.pids);
	/* A process may fork before it is admitted and probed, so look at least twice. */
	for (int round = 0; round < MAX_ADOPT_ROUNDS && found >= 0; round++) {
		found = adopt_tasks(subjects, scan);
		if (!found && (round || !subjects->target.follow_children))
			break;
	}
	return found < 0 ? -1 : 0;
}
