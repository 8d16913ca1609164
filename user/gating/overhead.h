/* SPDX-License-Identifier: GPL-2.0-only */
/* An estimate of the time that the triggers take from the target. */
#ifndef PERFGATE_GATING_OVERHEAD_H
#define PERFGATE_GATING_OVERHEAD_H

#include "gating/options.h"

struct overhead {
	struct gate *gate;
	const struct triggers *triggers;
	/* --max-overhead, or 0. */
	double limit;
	uint64_t began, ticked;
	/* For each CPU, the estimate until the last tick. */
	uint64_t *spent;
	/* Of the CPU that spent most in each tick, and of all. */
	uint64_t busiest_ns, total_ns;
	/* As they were when the present second began. */
	uint64_t second_began, busiest_before;
	/* The percentage of the second that passed the limit, or 0. */
	double exceeded;
};

/* When the gate is armed. Fails, telling the user why, if there is a limit and can be no estimate. */
int overhead_begin(struct overhead *overhead, struct gate *gate, const struct triggers *triggers,
		   double limit);
uint64_t overhead_next_tick(const struct overhead *overhead);
/* Call it at any time. Returns whether the limit has been passed. */
bool overhead_tick(struct overhead *overhead);

struct overhead_figures {
	double windows_per_second, percent;
	uint64_t window_ns;
	bool exceeded;
};

/* End the estimate, and warn if it is high. @median_ns is that of the windows' durations, or 0. */
struct overhead_figures overhead_end(struct overhead *overhead, uint64_t median_ns);
void overhead_free(struct overhead *overhead);

#endif
