/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Timing calls with one probe. The probe notes each call's start under its CFA. The first sample
 * that finds the call on the stack opens its window, and the first that does not closes it.
 * The probe never touches a window, so it cannot race with the samples that interrupt it.
 */
#ifndef PERFGATE_BPF_CALLS_H
#define PERFGATE_BPF_CALLS_H

#include "arch_walk.h"
#include "window.h"

/* A stack for each thread would fill with the calls that have ended, since no exit is seen. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 1);
	__type(key, struct call_key);
	__type(value, struct timed_call);
} timed_calls SEC(".maps") __weak;

/* Always zero, and too large for a program's stack. */
struct timed_call blank_call __weak;

static __always_inline __u64 switches_of(const struct task_struct *task)
{
	return task->nvcsw + task->nivcsw;
}

/* A call that --typical chose counts even if no sample saw it, as a window of no length. */
static __always_inline void call_report_unseen(struct timed_call *call)
{
	struct window_record record = { .opener = OPENER_UNDER };

	if (!gate_settings.typical || !(call->unclaimed & WINDOW_TYPICAL))
		return;
	record.state = __sync_lock_test_and_set(&call->unclaimed, 0);
	record.owner = call->owner;
	record.end = window_start(record.state);
	record.seen_until = record.end;
	__builtin_memcpy(record.thread, call->thread, sizeof(record.thread));
	if (record.state)
		timing_report(&record, &call->label);
}

/* No sample could see a call while the switch is off, so it would look faster than it is. */
static __always_inline __u64 call_choose_typical(const struct thread_state *thread)
{
	const struct gate_word *word = timing_choose_typical() ? gate_word() : NULL;

	return word && (__s64)word->value + thread->word <= 0 ? WINDOW_TYPICAL : 0;
}

/* At the probe. Returns the place for the call's label, or NULL if it needs none. */
static __always_inline struct label *call_begin(struct task_struct *task, __u64 cfa, __u64 probe)
{
	struct call_key key = { address_space_id(task), cfa };
	struct thread_state *thread = recorded_thread(task);
	struct timed_call *call;
	__u64 typical;

	if (!thread)
		return NULL;
	call = bpf_map_lookup_elem(&timed_calls, &key);
	if (!call) {
		bpf_map_update_elem(&timed_calls, &key, &blank_call, BPF_NOEXIST);
		call = bpf_map_lookup_elem(&timed_calls, &key);
	}
	if (!call)
		return NULL;
	call_report_unseen(call);
	if (!gate_state.armed) {
		call->start = 0;
		return NULL;
	}
	typical = call_choose_typical(thread);
	if (typical) {
		thread->call.chosen = key;
		call->owner = ids_of(task);
		bpf_get_current_comm(call->thread, sizeof(call->thread));
	}
	call->tid = task->pid;
	call->probe_address = probe;
	call->waited_before = task_waited_ns(task);
	call->start = bpf_ktime_get_ns();
	call->unclaimed = call->start << WINDOW_FLAG_BITS | WINDOW_OPEN | typical;
	/* The thread's own place is made here, as a sample's interrupt might get no memory. */
	if (!task_label(task, OPENER_UNDER, true))
		return NULL;
	call->label.kind = LABEL_NONE;
	return &call->label;
}

/* End the current thread's window, if it is open, where its call was last seen. */
static __always_inline void call_close(struct thread_state *thread)
{
	struct window *window = &thread->windows[OPENER_UNDER];
	__u64 state = window->state;

	if (!state)
		return;
	window_report(thread, OPENER_UNDER, state, window->seen_until, COUNT_CLOSED);
	if (__sync_lock_test_and_set(&window->state, 0))
		window_account(state, window->seen_until, COUNT_CLOSED);
}

static __always_inline void call_open(struct task_struct *task, struct thread_state *thread,
				      struct timed_call *call, __u64 now)
{
	struct label *label = task_label(task, OPENER_UNDER, false);
	struct window *window = &thread->windows[OPENER_UNDER];
	__u64 state = 0, waited = task_waited_ns(task);

	if (call->tid == (__u64)task->pid)
		state = __sync_lock_test_and_set(&call->unclaimed, 0);
	if (label)
		label_copy(label, &call->label);
	window->owner = ids_of(task);
	/* Or clang would load through one pointer or the other, which the verifier refuses. */
	barrier_var(waited);
	window->waited_before = state ? call->waited_before : waited;
	count(COUNT_OPENED);
	/* A fiber that comes back, or that another thread began, gets a new window from here on. */
	__sync_lock_test_and_set(&window->state, state ?: now << WINDOW_FLAG_BITS | WINDOW_OPEN);
}

/*
 * A sample has found the current thread in the call at @cfa, or in none if that is 0, and will be
 * stamped within @delay. Returns whether the sample is in a window.
 */
static __always_inline bool call_sight(__u64 cfa, __u64 delay)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct call_key key = { address_space_id(task), cfa };
	struct thread_state *thread = thread_find(task);
	struct timed_call *call = cfa ? bpf_map_lookup_elem(&timed_calls, &key) : NULL;
	__u64 now = bpf_ktime_get_ns();

	if (!thread || thread->role == ROLE_EXCLUDED)
		return false;
	/* Once the probe is gone, every later call would seem to be the last that it saw. */
	if (!call || !call->start || !is_breakpoint(call->probe_address)) {
		if (cfa && gate_state.armed)
			count(COUNT_UNTIMED_SAMPLES);
		call_close(thread);
		return false;
	}
	if (thread->call.cfa != cfa || thread->call.start != call->start)
		call_close(thread);
	thread->call.cfa = cfa;
	thread->call.start = call->start;
	thread->call.switches = switches_of(task);
	thread->windows[OPENER_UNDER].seen_until = now;
	if (!thread->windows[OPENER_UNDER].state)
		call_open(task, thread, call, now);
	if (delay)
		thread->windows[OPENER_UNDER].seen_until = bpf_ktime_get_ns() + delay;
	return true;
}

/*
 * For a task that is off the CPU: did it leave from inside its window's call? The kernel counts
 * a switch before it takes that switch's sample, so only that sample can have seen this count.
 */
static __always_inline bool call_is_suspended(const struct task_struct *task,
					      const struct thread_state *thread)
{
	return thread->windows[OPENER_UNDER].state && thread->call.switches == switches_of(task);
}

/* The same for any task. */
static __always_inline bool call_sleeps_on(const struct task_struct *task,
					   const struct thread_state *thread)
{
	if (!bpf_core_field_exists(task->on_cpu) || BPF_CORE_READ_BITFIELD_PROBED(task, on_cpu))
		return false;
	return call_is_suspended(task, thread);
}

/* At an exec or an exit. */
static __always_inline void calls_end(struct thread_state *thread)
{
	struct call_key key = thread->call.chosen;
	struct timed_call *call;

	if (!gate_settings.times_calls)
		return;
	call_close(thread);
	call = bpf_map_lookup_elem(&timed_calls, &key);
	if (call && call->tid == (__u32)bpf_get_current_pid_tgid())
		call_report_unseen(call);
}

#endif
