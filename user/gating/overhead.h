/* SPDX-License-Identifier: GPL-2.0-only */
/* An estimate of the time that the triggers take from the target. */
#ifndef PERFGATE_GATING_OVERHEAD_H
#define PERFGATE_GATING_OVERHEAD_H

#include "probe/probes.h"

struct overhead {
	struct gate *gate;
	struct hit_costs costs;
	/* --max-overhead, or 0. */
	double limit;
	uint64_t began, ticked;
	/* For each CPU, the estimate until the last tick. */
	uint64_t *spent;
	/* The sum over ticks of the time lost on the worst CPU, and on all CPUs. */
	uint64_t busiest_ns, total_ns;
	/* When the present second began, and busiest_ns at that time. */
	uint64_t second_began, busiest_before;
	/* The percentage of the second that passed the limit, or 0. */
	double exceeded;
};

/* When the gate is armed. Fails, telling the user why, if there is a limit and can be no estimate. */
int overhead_begin(struct overhead *overhead, struct gate *gate, struct hit_costs costs,
		   double limit);
uint64_t overhead_next_tick(const struct overhead *overhead);
/* Call it at any time. Returns whether the limit has been passed. */
bool overhead_tick(struct overhead *overhead);

struct overhead_figures {
	double windows_per_second, percent;
	uint64_t window_ns;
	bool exceeded;
};

/* When the gate is disarmed. */
void overhead_stop(struct overhead *overhead);
/* After that. Warn if the estimate is high. @median_ns is that of the windows' durations, or 0. */
struct overhead_figures overhead_end(struct overhead *overhead, uint64_t median_ns);
void overhead_free(struct overhead *overhead);

#endif
