/* SPDX-License-Identifier: GPL-2.0-only */
/* Windows for --from and --to, whatever kind of probe has seen the point. */
#ifndef PERFGATE_BPF_POINTS_H
#define PERFGATE_BPF_POINTS_H

#include "window.h"

/* The odd points, each of which is a --to. */
#define ALL_TO_POINTS 0xaaaa

/* Not inlined, so that the verifier merges its paths at the end of each call. */
static __noinline int pair_act(struct thread_state *thread, __u32 pair, __u32 points,
			       enum counter outcome)
{
	enum opener opener = OPENER_PAIRS + pair % MAX_PAIRS;

	if (gate_settings.scope_all)
		thread = NULL;
	/* First, so that a point that is both ends one window and begins the next. */
	if (points & 2)
		window_close(thread, opener, outcome);
	if (points & 1)
		window_open(thread, opener);
	return 0;
}

static __always_inline void points_act(__u32 points, enum counter outcome)
{
	struct thread_state *thread;

	if (!gate_settings.nr_pairs || !points)
		return;
	if (!may_open_here())
		points &= ALL_TO_POINTS;
	thread = recorded_thread(bpf_get_current_task_btf());
	for (__u32 pair = 0; thread && pair < gate_settings.nr_pairs; pair++)
		pair_act(thread, pair, points >> 2 * pair, outcome);
}

static __always_inline void points_hit(__u32 points)
{
	points_act(points, COUNT_CLOSED);
}

/* These points will not be reached after all. */
static __always_inline void points_abandon(__u32 points)
{
	points_act(points & ALL_TO_POINTS, COUNT_ABANDONED);
}

#endif
