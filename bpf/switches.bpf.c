// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts the context switches that inherited probes make dearer. Between two tasks with copies of
 * the same perf events, the kernel would just swap them. Our events forbid that.
 */
#include "maps.h"

static __always_inline bool is_copy_of(const struct perf_event_context *copy,
				       const struct perf_event_context *original)
{
	return copy->parent_ctx == original && copy->parent_gen == original->generation;
}

static __always_inline bool are_copies_of_one(const struct perf_event_context *one,
					      const struct perf_event_context *other)
{
	return one->parent_ctx && one->parent_ctx == other->parent_ctx &&
	       one->parent_gen == other->parent_gen;
}

SEC("?tp_btf/sched_switch")
int perfgate_switch(__u64 *args)
{
	struct task_struct *previous = (void *)args[1], *next = (void *)args[2];
	const struct perf_event_context *from, *to;
	const struct thread_state *thread;

	if (!bpf_core_field_exists(next->perf_event_ctxp))
		return 0;
	from = previous->perf_event_ctxp;
	to = next->perf_event_ctxp;
	if (!from || !to ||
	    !(is_copy_of(from, to) || is_copy_of(to, from) || are_copies_of_one(from, to)))
		return 0;
	thread = thread_find(previous);
	if (thread && thread->role == ROLE_RECORDED)
		count(COUNT_SLOWED_SWITCHES);
	return 0;
}
