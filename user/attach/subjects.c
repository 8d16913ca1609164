// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "attach/subjects.h"
#include "engine/event.h"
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

static struct target profiler_alone(const struct subjects *subjects)
{
	struct target target = {};

	list_add(&target.pids, subjects->profiler->pid);
	return target;
}

struct gate *subjects_open_gate(struct subjects *subjects, const struct gate_config *config)
{
	/* A gate can mark running threads only if its target has some. */
	struct target target __cleanup(target_free) = profiler_alone(subjects);

	target.system_wide = subjects->target.system_wide;
	target.follow_children = subjects->target.follow_children;
	subjects->gate = gate_open(config, &target);
	if (subjects->gate)
		event_prepare_listing(subjects->gate);
	return subjects->gate;
}

/* Probes are inherited even if events are not, for the threads that get theirs later. */
static struct target to_probe(const struct subjects *subjects, const struct ints *pids)
{
	return (struct target){
		.pids = *pids,
		.system_wide = subjects->target.system_wide,
		.follow_children = true,
	};
}

int subjects_probe(struct subjects *subjects)
{
	struct target profiler __cleanup(target_free) = profiler_alone(subjects);
	struct target probed = to_probe(subjects, &subjects->target.pids);

	/* Otherwise it opens windows only where it has events on its own threads. */
	if (probed.system_wide && gate_mark(subjects->gate, &profiler, ROLE_EXCLUDED))
		return -1;
	return triggers_attach(subjects->triggers, subjects->gate, &probed);
}

int subjects_check(const struct subjects *subjects, const struct event_facts *event)
{
	const char *name = subjects->profiler->name;

	if (!subjects->triggers->kinds)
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

/* Their ids may come round again, on processes that have no probes. */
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
	struct target recorded __cleanup(target_free) = {}, probed;
	struct triggers *triggers = subjects->triggers;

	if (gather(subjects->gate, scan, &recorded, &pids) || gate_admit(subjects->gate, &recorded))
		return -1;
	for (size_t i = 0; i < pids.count; i++) {
		if (ints_contain(&subjects->target.pids, pids.items[i]))
			continue;
		list_add(&subjects->target.pids, pids.items[i]);
		list_add(&fresh, pids.items[i]);
	}
	if (!fresh.count)
		return 0;
	probed = to_probe(subjects, &fresh);
	return uprobes_extend(&triggers->uprobes, triggers->tracefs, subjects->gate, &probed) ?: 1;
}

int subjects_adopt(struct subjects *subjects, const struct scan *scan)
{
	int found = 1;

	if (!subjects->triggers->kinds || !scan->count)
		return 0;
	if (subjects->target.system_wide) {
		for (size_t i = 0; i < scan->count; i++)
			if (gate_cover(subjects->gate, &scan->items[i].facts))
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
