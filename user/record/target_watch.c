// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "gate/tasks.h"
#include "record/target_watch.h"
#include "util/deadline.h"
#include "util/diag.h"

#define LOOK_NS (250 * NS_PER_MS)
#define LOOKS_TO_SPIN 4

void target_watch_begin(struct target_watch *watch, const struct target *target)
{
	target_watch_free(watch);
	watch->target = target;
	if (!target->per_cpu)
		target_list_threads(target, &watch->threads);
}

uint64_t target_watch_deadline(const struct target_watch *watch)
{
	return watch->target ? watch->next_look : NEVER;
}

/* perf 6.12 and older poll on for the event of a task that has exited, and so never sleep. */
static void warn_if_perf_spins(struct target_watch *watch, pid_t perf)
{
	char *text __free = process_status(perf, "voluntary_ctxt_switches");
	char *state __free = process_status(perf, "State");
	long sleeps = text ? strtol(text, NULL, 10) : 0;

	watch->sleepless_looks = state && *state == 'R' && sleeps == watch->perf_sleeps
					 ? watch->sleepless_looks + 1
					 : 0;
	watch->perf_sleeps = sleeps;
	if (watch->sleepless_looks != LOOKS_TO_SPIN || !process_count_ended(&watch->threads))
		return;
	diag_warn(
		"a recorded thread has exited, and this version of perf now spins on a whole CPU\n"
		"  the profile is right; to spare that CPU, record with --sampling per-cpu");
	target_watch_free(watch);
}

static bool all_have_ended(const struct target *target, struct gate *gate)
{
	struct task_census census;

	/* Counting goes through every task on the machine. */
	return process_count_ended(&target->roots) == target->roots.count &&
	       process_count_ended(&target->tids) == target->tids.count &&
	       !gate_count_tasks(gate, &census) && !census.living;
}

bool target_watch_look(struct target_watch *watch, struct gate *gate, pid_t perf)
{
	if (ms_until(target_watch_deadline(watch)))
		return false;
	watch->next_look = monotonic_ns() + LOOK_NS;
	if (watch->target->per_cpu)
		return all_have_ended(watch->target, gate);
	warn_if_perf_spins(watch, perf);
	return false;
}

void target_watch_free(struct target_watch *watch)
{
	ints_free(&watch->threads);
	*watch = (struct target_watch){};
}
