/* SPDX-License-Identifier: GPL-2.0-only */
/* Which tasks a gate records. Functions that fail have told the user why. */
#ifndef PERFGATE_GATE_TASKS_H
#define PERFGATE_GATE_TASKS_H

#include "gate/gate.h"

/* For the main thread of @pid, before it has opened any window. */
int gate_set_role(struct gate *gate, pid_t pid, enum role role);
/* Give @role to those of the running threads of @target that have none. */
int gate_mark(struct gate *gate, const struct target *target, enum role role);
/* Record the running threads of @target, and from then on those that they start. */
int gate_admit(struct gate *gate, const struct target *target);
/* In a system-wide recording, let the tasks that @event samples open windows. */
int gate_cover(struct gate *gate, const struct event_facts *event);

struct cpu_time {
	/* On a CPU; and waiting for one, which is 0 if the kernel does not keep it. */
	uint64_t ran_ns, waited_ns;
};

/*
 * For a gate with triggers: the time of the recorded tasks, living or not. In a system-wide recording
 * those are the tasks that have met a trigger. Only differences mean anything. It visits every task.
 */
int gate_cpu_time(struct gate *gate, struct cpu_time *time);

/* How many tasks the recorded ones have started, since they were admitted. */
uint64_t gate_births(const struct gate *gate);
/* The name of the last program that COUNT_PRIVILEGED_EXECS counted. */
const char *gate_privileged_program(const struct gate *gate);
/* For a running target or a command. */
int gate_count_tasks(struct gate *gate, struct task_census *census);
/*
 * Has the target started any task since gate_births() was @births, or is it starting one now? Such
 * a task copies its parent's events long before it can be seen. Returns 1, 0 or -1.
 */
int gate_target_grew(struct gate *gate, uint64_t births);

#endif
