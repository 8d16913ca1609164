/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Opening and closing windows. A thread's state is changed only by that
 * thread, or by its parent before it first runs.
 */
#ifndef PERFGATE_BPF_WINDOW_H
#define PERFGATE_BPF_WINDOW_H

#include "maps.h"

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

		if (bpf_map_lookup_elem(&covered_cgroups, &id))
			return true;
		css = BPF_CORE_READ(css, parent);
	}
	return false;
}

static __always_inline bool is_covered(struct task_struct *task)
{
	/* A thread may move to a recorded CPU in mid-call, but must not open the gate for others. */
	__u8 covers = settings.scope_all ? coverage.cpus[bpf_get_smp_processor_id() % MAX_CPUS]
					 : coverage.any_cpu;

	if (covers != COVERS_CGROUPS)
		return covers;
	return bpf_core_enum_value_exists(enum cgroup_subsys_id, perf_event_cgrp_id) &&
	       in_covered_cgroup(task);
}

/* The current thread's state, if it may open a window now. */
static __always_inline struct thread_state *window_opener(struct task_struct *task)
{
	struct thread_state *thread;

	if (!coverage.armed)
		return NULL;
	if (settings.system_wide) {
		if (!is_covered(task))
			return NULL;
		thread = thread_create(task);
		if (thread && thread->role == ROLE_NONE)
			return thread;
	} else {
		thread = thread_find(task);
	}
	return thread && thread->role == ROLE_RECORDED ? thread : NULL;
}

static __always_inline void word_add(struct thread_state *thread, __s32 delta)
{
	__s32 *word = settings.scope_all ? gate_word() : &thread->word;

	if (word)
		__sync_fetch_and_add(word, delta);
}

/* The word changes last on the way in and first on the way out, to keep us out of the profile. */
static __always_inline void window_enter(struct thread_state *thread, enum span_kind kind)
{
	__u8 was_inside = thread->inside;

	thread->inside |= kind;
	if (was_inside)
		return;
	count(COUNT_OPENED);
	word_add(thread, -1);
}

static __always_inline void window_leave(struct thread_state *thread, enum span_kind kind,
					 enum counter outcome)
{
	if (!(thread->inside & kind))
		return;
	thread->inside &= ~kind;
	if (thread->inside)
		return;
	word_add(thread, 1);
	if (!thread->inherited)
		count(outcome);
	thread->inherited = false;
}

static __always_inline bool on_signal_stack(struct task_struct *task, struct thread_state *thread,
					    __u64 sp)
{
	return sp - task->sas_ss_sp < task->sas_ss_size ||
	       sp - thread->signal_stack.start < thread->signal_stack.size;
}

/* Has the stack shrunk past the gated call's frame, without its exit being seen? */
static __always_inline bool call_is_over(struct task_struct *task, struct thread_state *thread,
					 __u64 sp)
{
	bool entered_in_handler = on_signal_stack(task, thread, thread->entry_sp);

	/* Addresses on two stacks say nothing about each other. */
	if (on_signal_stack(task, thread, sp) != entered_in_handler)
		return entered_in_handler;
	return sp > thread->entry_sp;
}

static __always_inline void window_overrun(struct thread_state *thread)
{
	window_leave(thread, SPAN_FUNCTION, COUNT_ABANDONED);
	count(COUNT_OVERRUN);
}

#endif
