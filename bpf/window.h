/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Opening and closing windows. A thread's state is changed only by that thread,
 * by an interrupt on it, or by its parent before it first runs.
 */
#ifndef PERFGATE_BPF_WINDOW_H
#define PERFGATE_BPF_WINDOW_H

#include "timing.h"

#define MAX_CGROUP_DEPTH 32

static __always_inline bool in_covered_cgroup(struct task_struct *task)
{
	struct css_set *set = BPF_CORE_READ(task, cgroups);
	void **all = (void *)set + bpf_core_field_offset(set->subsys);
	struct cgroup_subsys_state *css;

	bpf_probe_read_kernel(&css, sizeof(void *),
			      all + bpf_core_enum_value(enum cgroup_subsys_id, perf_event_cgrp_id));
	for (int depth = 0; css && depth < MAX_CGROUP_DEPTH; depth++) {
		__u64 id = BPF_CORE_READ(css, cgroup, kn, id);

		if (bpf_map_lookup_elem(&gate_cgroups, &id))
			return true;
		css = BPF_CORE_READ(css, parent);
	}
	return false;
}

static __always_inline bool is_covered(struct task_struct *task, __u8 covers)
{
	if (covers != COVERS_CGROUPS)
		return covers;
	return bpf_core_enum_value_exists(enum cgroup_subsys_id, perf_event_cgrp_id) &&
	       in_covered_cgroup(task);
}

/* The current thread's state, if it is recorded on some CPU. Such a thread may close a window. */
static __always_inline struct thread_state *recorded_thread(struct task_struct *task)
{
	struct thread_state *thread;

	if (gate_settings.system_wide) {
		if (!is_covered(task, gate_state.any_cpu))
			return NULL;
		thread = thread_create(task);
		if (!thread || (thread->role != ROLE_NONE && thread->role != ROLE_RECORDED))
			return NULL;
		thread->time_counts = true;
		return thread;
	}
	thread = thread_find(task);
	return thread && thread->role == ROLE_RECORDED ? thread : NULL;
}

/* A thread may move to a recorded CPU in mid-call, but must not open the gate for others. */
static __always_inline bool may_open_here(void)
{
	if (!gate_settings.system_wide || !gate_settings.scope_all)
		return gate_state.armed;
	return gate_state.armed && gate_state.cpus[bpf_get_smp_processor_id() % MAX_CPUS];
}

/* The current thread's state, if it may open a window now. */
static __always_inline struct thread_state *window_opener(struct task_struct *task)
{
	return may_open_here() ? recorded_thread(task) : NULL;
}

/* @thread is NULL for a window that belongs to the whole gate. */
static __always_inline void word_add(struct thread_state *thread, __s32 delta)
{
	struct gate_word *word;

	if (thread && !gate_settings.scope_all) {
		__sync_fetch_and_add(&thread->word, delta);
		return;
	}
	word = gate_word();
	if (word)
		__sync_fetch_and_add(&word->value, delta);
}

static __always_inline struct window *window_of(struct thread_state *thread, enum opener opener)
{
	return thread ? &thread->windows[opener] : &gate_state.windows[opener];
}

/*
 * A chain of calls has only 512 bytes of stack, most of which users' own programs may take.
 * So this is not inlined, and makes its record in the ring.
 */
static __noinline __attribute__((unused)) int window_report(struct thread_state *thread,
							    enum opener opener, __u64 state,
							    __u64 now, enum counter outcome)
{
	const struct window *window = window_of(thread, opener);
	struct window_record *record;
	struct label *label;

	/* Another thread may have opened it since we read the clock. */
	if (!state || window_start(state) > now)
		return 0;
	label = label_of(thread, opener, false);
	record = timing_keeps(state, now) ? timing_reserve(label) : NULL;
	if (record) {
		record_init(record, window, state, opener);
		timing_submit(record, record_end(record, window, now, outcome));
	}
	/* Or the next window would inherit it. */
	if (label)
		label->kind = LABEL_NONE;
	return 0;
}

static __always_inline void window_account(__u64 state, __u64 now, enum counter outcome)
{
	if (state & WINDOW_INHERITED)
		return;
	count(outcome);
	if (gate_settings.timed)
		timing_count(now > window_start(state) ? now - window_start(state) : 0);
}

static __always_inline __u64 opening_state(struct thread_state *thread, __u64 now)
{
	return now << WINDOW_FLAG_BITS | WINDOW_OPEN | (thread ? 0 : WINDOW_SHARED) |
	       timing_choose_typical();
}

static __always_inline void window_set_owner(struct window *window)
{
	if (!gate_settings.timed)
		return;
	window->owner = ids_of(bpf_get_current_task_btf());
	window->waited_before = task_waited_ns(bpf_get_current_task_btf());
}

/*
 * If the window is open already, it is abandoned and starts again. The word changes
 * last on opening and first on closing, to keep this code out of the profile.
 */
static __always_inline void window_open(struct thread_state *thread, enum opener opener)
{
	struct window *window = window_of(thread, opener);
	__u64 earlier, now = timing_now();

	count(COUNT_OPENED);
	if (gate_settings.timed)
		window_report(thread, opener, window->state, now, COUNT_ABANDONED);
	window_set_owner(window);
	earlier = __sync_lock_test_and_set(&window->state, opening_state(thread, now));
	if (!earlier) {
		word_add(thread, -1);
		return;
	}
	window_account(earlier, now, COUNT_ABANDONED);
	if (!(earlier & WINDOW_INHERITED))
		count(COUNT_RESTARTED);
}

/* True for the one caller that opened it. */
static __always_inline bool window_open_unless_open(struct thread_state *thread, enum opener opener)
{
	struct window *window = window_of(thread, opener);

	if (window->state)
		return false;
	window_set_owner(window);
	if (__sync_val_compare_and_swap(&window->state, 0, opening_state(thread, timing_now())))
		return false;
	count(COUNT_OPENED);
	word_add(thread, -1);
	return true;
}

/*
 * Does nothing if it is shut. A slow one is reported before it is cleared, so that
 * a survey and the ring between them never miss it. The reader drops duplicates.
 */
static __always_inline void window_close(struct thread_state *thread, enum opener opener,
					 enum counter outcome)
{
	struct window *window = window_of(thread, opener);
	__u64 state = window->state, now;

	if (!state)
		return;
	now = timing_now();
	if (gate_settings.timed)
		window_report(thread, opener, state, now, outcome);
	state = __sync_lock_test_and_set(&window->state, 0);
	if (!state)
		return;
	word_add(thread, 1);
	window_account(state, now, outcome);
}

/*
 * Call it just before a window is opened, and write the label where it says. A window that is
 * still open is abandoned first, since it needs its own label. Returns NULL if labels are off.
 */
static __always_inline struct label *window_new_label(struct thread_state *thread,
						      enum opener opener)
{
	__u64 earlier = window_of(thread, opener)->state;

	if (!gate_settings.labelled)
		return NULL;
	if (earlier && !(earlier & WINDOW_INHERITED))
		count(COUNT_RESTARTED);
	window_close(thread, opener, COUNT_ABANDONED);
	return label_of(thread, opener, true);
}

static __always_inline void window_enter(struct thread_state *thread, enum span_kind kind)
{
	__u8 was_inside = thread->inside;

	thread->inside |= kind;
	if (!was_inside)
		window_open(thread, OPENER_SPANS);
}

static __always_inline void window_leave(struct thread_state *thread, enum span_kind kind,
					 enum counter outcome)
{
	if (!(thread->inside & kind))
		return;
	/* In this order, so that an interrupt in between opens no window over this one. */
	if (!(thread->inside & ~kind))
		window_close(thread, OPENER_SPANS, outcome);
	thread->inside &= ~kind;
}

static __always_inline bool on_signal_stack(struct task_struct *task, struct thread_state *thread,
					    __u64 sp)
{
	return sp - task->sas_ss_sp < task->sas_ss_size ||
	       sp - thread->signal_stack.start < thread->signal_stack.size;
}

/* Has the stack shrunk past the frame of a call that began at @entry_sp? */
static __always_inline bool frame_is_gone(struct task_struct *task, struct thread_state *thread,
					  __u64 entry_sp, __u64 sp)
{
	bool entered_in_handler = on_signal_stack(task, thread, entry_sp);

	/* Addresses on two stacks say nothing about each other. */
	if (on_signal_stack(task, thread, sp) != entered_in_handler)
		return entered_in_handler;
	return sp > entry_sp;
}

static __always_inline bool call_is_over(struct task_struct *task, struct thread_state *thread,
					 __u64 sp)
{
	return frame_is_gone(task, thread, thread->entry_sp, sp);
}

/*
 * The stack pointer alone cannot show that a call ended unseen once the stack has grown again.
 * But later calls will mostly have written over its return address.
 */
static __always_inline bool call_was_left(struct task_struct *task, struct thread_state *thread,
					  const struct pt_regs *regs)
{
	if (thread->left_unseen || call_is_over(task, thread, regs_sp(regs)))
		return true;
	/* A thread that has given up its memory may, on arm64, still read the freed pages. */
	return thread->return_address && task->mm &&
	       return_address_is_lost(regs, thread->entry_sp, thread->return_address);
}

static __always_inline void window_overrun(struct thread_state *thread)
{
	window_leave(thread, SPAN_FUNCTION, COUNT_ABANDONED);
	count(COUNT_OVERRUN);
}

#endif
