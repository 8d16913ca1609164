/* SPDX-License-Identifier: GPL-2.0-only */
/* Windows for perfgate_begin() and perfgate_end(), where they arrive as probes. */
#ifndef PERFGATE_BPF_APP_H
#define PERFGATE_BPF_APP_H

#include "window.h"

/* As in perfgate.h. */
#define MAX_APP_DEPTH (1 << 22)
#define MAX_APP_RETRIES 64

/*
 * Change the count that all threads share, as perfgate.h does. Returns the depth that
 * it found, or -1 if it made no change.
 */
static __always_inline int app_step(__u64 *count_word, bool begin)
{
	for (int retry = 0; retry < MAX_APP_RETRIES; retry++) {
		__u64 old = *(volatile __u64 *)count_word;
		__u32 depth = (1 - (__u32)old) % SHUT_BIAS;
		__u64 windows = (old >> 32) + (begin && !depth);
		__u32 value = (__u32)old + (begin ? -1 : 1);

		if (begin ? depth >= MAX_APP_DEPTH : !depth)
			return -1;
		if (__sync_bool_compare_and_swap(count_word, old, windows << 32 | value))
			return (int)depth;
	}
	count(COUNT_APP_CONTENDED);
	return -1;
}

/* Give the window the label of its begin, if that has one. */
static __always_inline void app_label(struct thread_state *thread, __u16 actions, __u64 value)
{
	struct label *label;

	if (!(actions & PROBE_APP_NUMBER) && !((actions & PROBE_APP_TEXT) && value))
		return;
	label = label_of(thread, OPENER_APP, true);
	if (!label)
		return;
	if (actions & PROBE_APP_NUMBER)
		label_set_number(label, value, true);
	else
		label_read_text(label, value, false);
}

static __always_inline void app_call_shared(__u16 actions, __u64 label)
{
	struct gate_word *word = gate_word();
	bool begin = actions & PROBE_APP_BEGIN;
	int depth;

	if (!word)
		return;
	depth = app_step(gate_settings.app_direct ? (__u64 *)word : &gate_state.app_count, begin);
	if (gate_settings.app_direct || depth != !begin)
		return;
	/* Another thread may overtake this one, so each makes the window match the count. */
	for (int retry = 0; retry < 4; retry++) {
		__u64 seen = *(volatile __u64 *)&gate_state.app_count;

		if ((__u32)seen == 1)
			window_close(NULL, OPENER_APP, COUNT_CLOSED);
		else if (window_open_unless_open(NULL, OPENER_APP))
			app_label(NULL, actions, label);
		if (seen == *(volatile __u64 *)&gate_state.app_count)
			return;
	}
}

static __always_inline void app_call(struct task_struct *task, __u16 actions, __u64 label)
{
	struct thread_state *thread = recorded_thread(task);
	bool begin = actions & PROBE_APP_BEGIN;

	/* Count on CPUs that are not recorded too, or begins and ends would not match. */
	if (!thread || (begin && !gate_state.armed))
		return;
	if (gate_settings.scope_all) {
		app_call_shared(actions, label);
	} else if (begin) {
		if (thread->app_depth >= MAX_APP_DEPTH || thread->app_depth++)
			return;
		app_label(thread, actions, label);
		window_open(thread, OPENER_APP);
	} else if (thread->app_depth && !--thread->app_depth) {
		window_close(thread, OPENER_APP, COUNT_CLOSED);
	}
}

#endif
