/* SPDX-License-Identifier: GPL-2.0-only */
/* An estimate of the time that the triggers take from the target. */
#ifndef PERFGATE_GATING_OVERHEAD_H
#define PERFGATE_GATING_OVERHEAD_H

#include "gate/tasks.h"
#include "probe/probes.h"

/* Running totals, at one time. */
struct overhead_totals {
	uint64_t at;
	/* The estimate for the target; and the sum over ticks of that for the worst CPU. */
	uint64_t cost_ns, busiest_ns;
	struct cpu_time cpu;
};

struct overhead {
	struct gate *gate;
	const struct probes *probes;
	struct hit_costs costs;
	/* --max-overhead, or 0. */
	double limit;
	/* At the start, at the start of the present second, and at the last tick. */
	struct overhead_totals first, second, last;
	/* Each priced counter for each CPU, and the application's own windows, at the last tick. */
	uint64_t *counts;
	uint64_t direct_windows;
	/* The earliest times at which to time the probes again, and to read the CPU time. */
	uint64_t next_timing, next_reading;
	/* The shares in the second that passed the limit, or zeros. */
	struct overhead_shares {
		double of_target, of_busiest_cpu;
	} exceeded;
};

/* When the gate is armed. Fails, telling the user why, if there is a limit and can be no estimate. */
int overhead_begin(struct overhead *overhead, struct gate *gate, const struct probes *probes,
		   double limit);
uint64_t overhead_next_tick(const struct overhead *overhead);
/* Call it at any time. Returns whether the limit has been passed. */
bool overhead_tick(struct overhead *overhead);

struct overhead_figures {
	double windows_per_second, percent, busiest_cpu_percent;
	uint64_t window_ns, cost_ns, cpu_ns;
	bool exceeded;
};

/* When the gate is disarmed. */
void overhead_stop(struct overhead *overhead);
/* After that. Warn if the estimate is high. @median_ns is that of the windows' durations, or 0. */
struct overhead_figures overhead_end(struct overhead *overhead, uint64_t median_ns);
void overhead_free(struct overhead *overhead);

#endif
