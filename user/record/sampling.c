// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "record/sampling.h"
#include "util/diag.h"

/* Past this many, opening and binding an event for each thread on each CPU takes seconds. */
#define MAX_TASK_EVENTS 8192
/* perf has one for the event and one for its side band; we borrow those, and may add a gate. */
#define DESCRIPTORS_FOR_EACH_EVENT 4

int sampling_parse(const char *value, enum sampling *sampling)
{
	if (!strcmp(value, "per-task"))
		*sampling = SAMPLING_PER_TASK;
	else if (!strcmp(value, "per-cpu"))
		*sampling = SAMPLING_PER_CPU;
	else
		return fail(
			"there is no sampling '%s'\n  choose per-task or per-cpu, or leave --sampling out",
			value);
	return 0;
}

int sampling_check(enum sampling wanted, const struct perf_args *args, const struct target *target)
{
	if (wanted == SAMPLING_PER_TASK && target->system_wide)
		return fail(
			"-a, -C and -G sample on CPUs, not --sampling per-task\n  leave out one or the other");
	if (wanted == SAMPLING_PER_CPU && args->per_thread)
		return fail(
			"--per-thread contradicts --sampling per-cpu\n  leave out one or the other");
	return 0;
}

static bool events_fit(const struct target *target)
{
	struct ints threads __cleanup(ints_free) = {};
	size_t events = sysconf(_SC_NPROCESSORS_ONLN);
	struct rlimit limit = {};

	target_list_threads(target, &threads);
	events *= threads.count;
	getrlimit(RLIMIT_NOFILE, &limit);
	return events <= MIN(MAX_TASK_EVENTS, limit.rlim_max / DESCRIPTORS_FOR_EACH_EVENT);
}

const char *sampling_why_per_cpu(const struct perf_args *args, const struct target *target)
{
	if (args->cgroups)
		return "-G is given";
	/* Children come and go, and perf 6.12 and older spin once one that they watch has exited. */
	if (target->pids.count > target->roots.count)
		return "the target has children";
	return events_fit(target) ? NULL : "the target has too many threads";
}
