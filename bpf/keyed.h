/* SPDX-License-Identifier: GPL-2.0-only */
/* The windows of pairs with --key. Each value has its own, so they may overlap on one thread. */
#ifndef PERFGATE_BPF_KEYED_H
#define PERFGATE_BPF_KEYED_H

#include "window.h"

/* The tool raises its size to MAX_KEYED_WINDOWS if a pair has a key. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, 1);
	__type(key, struct window_key);
	__type(value, struct keyed_window);
} gate_keyed SEC(".maps") __weak;

/*
 * One thread cannot reach another's word, so keys belong to a thread unless the scope is all.
 * Even then they belong to a process, since forked workers have the same addresses.
 */
static __always_inline __u64 key_holder(void)
{
	struct task_struct *task = (void *)bpf_get_current_task();

	return gate_settings.scope_all ? (__u64)BPF_CORE_READ(task, signal) : (__u64)task;
}

/* Not inlined, for the same reason as window_report(). */
static __noinline __attribute__((unused)) int keyed_report(const struct window_key *key,
							   struct keyed_window *keyed, __u64 now,
							   enum counter outcome)
{
	struct window_record record = keyed_record(key, keyed);

	record_end(&record, &keyed->window, now, outcome);
	return record.state ? timing_report(&record, &keyed->label) : 0;
}

static __always_inline void keyed_end(struct thread_state *thread, const struct window_key *key,
				      struct keyed_window *keyed, enum counter outcome)
{
	__u64 state = keyed->window.state, now = timing_now();

	if (!state)
		return;
	/* As in window_close(), it is reported before it is cleared. */
	if (gate_settings.timed && window_start(state) <= now)
		keyed_report(key, keyed, now, outcome);
	if (!__sync_lock_test_and_set(&keyed->window.state, 0))
		return;
	word_add(thread, 1);
	__sync_fetch_and_add(thread ? &thread->keyed_windows : &gate_state.keyed_windows, -1);
	window_account(state, now, outcome);
	bpf_map_delete_elem(&gate_keyed, key);
}

/* Returns whether it was open. @thread is NULL under --scope all. */
static __always_inline bool keyed_close(struct thread_state *thread, __u32 pair, __u64 value,
					enum counter outcome)
{
	struct window_key key = { key_holder(), value, OPENER_PAIRS + pair };
	struct keyed_window *keyed = bpf_map_lookup_elem(&gate_keyed, &key);

	if (keyed)
		keyed_end(thread, &key, keyed, outcome);
	return keyed;
}

/* Returns the place for its label, or NULL. If the key has a window already, that is abandoned. */
static __always_inline struct label *keyed_open(struct thread_state *thread, __u32 pair,
						__u64 value)
{
	struct window_key key = { key_holder(), value, OPENER_PAIRS + pair };
	struct keyed_window *keyed = NULL;

	if (keyed_close(thread, pair, value, COUNT_ABANDONED))
		count(COUNT_KEYS_REUSED);
	if (!bpf_map_update_elem(&gate_keyed, &key, &gate_state.blank_keyed_window, BPF_NOEXIST))
		keyed = bpf_map_lookup_elem(&gate_keyed, &key);
	if (!keyed) {
		count(COUNT_KEYS_REFUSED);
		return NULL;
	}
	count(COUNT_OPENED);
	window_set_owner(&keyed->window);
	if (gate_settings.timed)
		bpf_get_current_comm(keyed->thread, sizeof(keyed->thread));
	__sync_fetch_and_add(thread ? &thread->keyed_windows : &gate_state.keyed_windows, 1);
	__sync_lock_test_and_set(&keyed->window.state, opening_state(thread, timing_now()));
	word_add(thread, -1);
	return gate_settings.labelled ? &keyed->label : NULL;
}

static __attribute__((unused)) long abandon_if_held(void *map __attribute__((unused)),
						    const struct window_key *key,
						    struct keyed_window *keyed, __u64 *holder)
{
	struct thread_state *thread = NULL;
	struct window_key copy = *key;

	if (copy.holder != *holder)
		return 0;
	if (!gate_settings.scope_all) {
		thread = thread_find(bpf_get_current_task_btf());
		if (!thread)
			return 1;
	}
	keyed_end(thread, &copy, keyed, COUNT_ABANDONED);
	return thread && !thread->keyed_windows;
}

/* At the current thread's exec or exit. @process_ends says that no other thread lives on. */
static __always_inline void keyed_abandon_all(struct thread_state *thread, bool process_ends)
{
	__u64 holder;

	if (!gate_settings.keyed_pairs ||
	    !(gate_settings.scope_all ? process_ends && gate_state.keyed_windows
				      : thread->keyed_windows))
		return;
	holder = key_holder();
	bpf_for_each_map_elem(&gate_keyed, abandon_if_held, &holder, 0);
}

#endif
