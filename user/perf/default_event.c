// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "perf/default_event.h"
#include "perf/query.h"
#include "util/perf_event.h"
#include "util/memory.h"

const char *default_event(char *perf, const struct target *target)
{
	int cycles __close = perf_event_open_trial(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);

	/*
	 * With no PMU at all, perf falls back to the clock that it prefers. Where we sample tasks
	 * per CPU it would take them for the whole system, so the choice is ours.
	 */
	if (cycles >= 0 || (errno == ENOENT && !target->per_cpu))
		return "cycles";
	return !target->system_wide && perf_query_is_from(perf, "6.8") ? "task-clock" : "cpu-clock";
}
