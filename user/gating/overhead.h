/* SPDX-License-Identifier: GPL-2.0-only */
/* An estimate of the time that the triggers take from the target. */
#ifndef PERFGATE_GATING_OVERHEAD_H
#define PERFGATE_GATING_OVERHEAD_H

#include "engine/engine.h"
#include "gate/tasks.h"
#include "probe/probes.h"

enum price {
	PRICE_EMULATED,
	PRICE_STEPPED,
	PRICE_RETURN,
	PRICE_WINDOW,
	/* These come of giving each task its own events for the probes. */
	PRICE_SEARCH,
	PRICE_SWITCH,
	PRICE_BIRTH,
	NR_PRICES
};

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
	const struct binding *binding;
	/* Nanoseconds for each count, and the earliest time at which to measure that again. */
	double prices[NR_PRICES];
	uint64_t next_timing[NR_PRICES];
	/* The target's cost so far, by its cause. */
	uint64_t cost_ns[NR_PRICES];
	/* --max-overhead, or 0. */
	double limit;
	/* At the start, at the start of the present second, and at the last tick. */
	struct overhead_totals first, second, last;
	/* Each priced counter for each CPU, and the application's own windows, at the last tick. */
	uint64_t *counts;
	uint64_t direct_windows;
	/* The earliest time at which to read the CPU time again. */
	uint64_t next_reading;
	/* The shares in the second that passed the limit, or zeros. */
	struct overhead_shares {
		double of_target, of_busiest_cpu;
	} exceeded;
};

/* When the gate is armed. Fails, telling the user why, if there is a limit and can be no estimate. */
int overhead_begin(struct overhead *overhead, struct gate *gate, const struct binding *binding,
		   const struct probes *probes, double limit);
uint64_t overhead_next_tick(const struct overhead *overhead);
/* Call it at any time. Returns whether the limit has been passed. */
bool overhead_tick(struct overhead *overhead);

struct overhead_figures {
	double windows_per_second, percent, busiest_cpu_percent;
	uint64_t window_ns, cost_ns, cpu_ns, slowed_switches;
	bool exceeded;
};

/* When the gate is disarmed. */
void overhead_stop(struct overhead *overhead);
/* After that. Warn if the estimate is high. @median_ns is that of the windows' durations, or 0. */
struct overhead_figures overhead_end(struct overhead *overhead, uint64_t median_ns);
void overhead_free(struct overhead *overhead);

#endif
