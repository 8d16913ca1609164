/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading the values of --if, --label and --key where a probe has fired. */
#ifndef PERFGATE_BPF_VALUES_H
#define PERFGATE_BPF_VALUES_H

#include "shared/values.h"
#include "window.h"

/* One hit of a probe. */
struct place {
	/* The kernel address of its registers or arguments; 0 if they do not hold the values. */
	__u64 context;
	/* The first of its list of readings. */
	__u64 readings;
};

/* These are in values.bpf.c. They are global, so that the verifier checks each only once. */

/* The reading of the first --in whose condition holds, or 0. */
int perfgate_choose_in(__u32 readings, __u64 context);
/* @points without those whose condition does not hold. */
int perfgate_choose_points(__u32 readings, __u64 context, __u32 points);
/* The reading that serves @point, or 0. */
int perfgate_find_reading(__u32 readings, __u32 point);
/* Does nothing if @label is NULL. */
int perfgate_read_label(__u32 reading, __u64 context, struct label *label);
/* Returns whether it could be read, and counts it if not. */
int perfgate_read_key(__u32 reading, __u64 context, __u64 *key);

static __always_inline struct place place_at(void *context, __u32 readings)
{
	struct place place = { .readings = readings };

	/* A global function takes no such pointer, but the verifier sees this copy as a number. */
	if (gate_settings.has_values)
		bpf_probe_read_kernel(&place.context, sizeof(place.context), &context);
	return place;
}

/* For a program that the tool copies for each place. */
static __always_inline struct place place_of_copy(void *context)
{
	__u64 readings;

	asm volatile("%0 = %1" : "=r"(readings) : "i"(READINGS_PLACEHOLDER));
	return place_at(context, readings);
}

/* Enter a call that --in names, unless it fails its condition. Returns whether it has. */
static __always_inline bool window_enter_at(struct thread_state *thread, enum span_kind kind,
					    struct place place)
{
	if (gate_settings.has_values) {
		__u32 reading = perfgate_choose_in(place.readings, place.context);

		if (!reading)
			return false;
		if (gate_settings.labelled && !thread->inside)
			perfgate_read_label(reading, place.context,
					    window_new_label(thread, OPENER_SPANS));
	}
	window_enter(thread, kind);
	return true;
}

#endif
