/* SPDX-License-Identifier: GPL-2.0-only */
/* Windows for --from and --to, whatever kind of probe has seen the point. */
#ifndef PERFGATE_BPF_POINTS_H
#define PERFGATE_BPF_POINTS_H

#include "keyed.h"
#include "values.h"

/* The odd points, each of which is a --to. */
#define ALL_TO_POINTS 0xaaaa

/* Neither of these is inlined, so that the verifier merges its paths at the end of each call. */
static __noinline int keyed_pair_act(struct thread_state *thread, __u32 pair, __u32 points,
				     enum counter outcome, const struct place *place)
{
	__u32 reading;
	__u64 key = 0;

	if (points & 2) {
		reading = perfgate_find_reading(place->readings, 2 * pair + 1);
		if (perfgate_read_key(reading, place->context, &key))
			keyed_close(thread, pair, key, outcome);
	}
	if (points & 1) {
		reading = perfgate_find_reading(place->readings, 2 * pair);
		if (perfgate_read_key(reading, place->context, &key))
			perfgate_read_label(reading, place->context, keyed_open(thread, pair, key));
	}
	return 0;
}

static __noinline int pair_act(struct thread_state *thread, __u32 pair, __u32 points,
			       enum counter outcome, const struct place *place)
{
	enum opener opener = OPENER_PAIRS + pair % MAX_PAIRS;

	/* First, so that a point that is both ends one window and begins the next. */
	if (points & 2)
		window_close(thread, opener, outcome);
	if (!(points & 1))
		return 0;
	if (gate_settings.has_values && gate_settings.labelled)
		perfgate_read_label(perfgate_find_reading(place->readings, 2 * pair),
				    place->context, window_new_label(thread, opener));
	window_open(thread, opener);
	return 0;
}

/* Their conditions have been seen to. */
static __always_inline void points_act(__u32 points, enum counter outcome, struct place place)
{
	struct thread_state *thread;

	if (!gate_settings.nr_pairs || !points)
		return;
	if (!may_open_here())
		points &= ALL_TO_POINTS;
	thread = recorded_thread(bpf_get_current_task_btf());
	for (__u32 pair = 0; thread && pair < gate_settings.nr_pairs; pair++) {
		struct thread_state *holder = gate_settings.scope_all ? NULL : thread;

		if (gate_settings.keyed_pairs >> pair & 1)
			keyed_pair_act(holder, pair, points >> 2 * pair, outcome, &place);
		else
			pair_act(holder, pair, points >> 2 * pair, outcome, &place);
	}
}

/* Without the --from points that fail their --if. Nothing is read from a bystander. */
static __always_inline __u32 points_that_hold(__u32 points, struct place place)
{
	if (!gate_settings.has_values || !(points & ~ALL_TO_POINTS))
		return points;
	if (!window_opener(bpf_get_current_task_btf()))
		return points & ALL_TO_POINTS;
	return perfgate_choose_points(place.readings, place.context, points);
}

static __always_inline void points_hit(__u32 points, struct place place)
{
	if (gate_settings.nr_pairs)
		points_act(points_that_hold(points, place), COUNT_CLOSED, place);
}

/* These points will not be reached after all. */
static __always_inline void points_abandon(__u32 points)
{
	points_act(points & ALL_TO_POINTS, COUNT_ABANDONED, (struct place){});
}

#endif
