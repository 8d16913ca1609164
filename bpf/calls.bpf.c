// SPDX-License-Identifier: GPL-2.0-only
/* What timing calls with one probe needs, beside the probe and the samples. */
#include "calls.h"

/* A call lasts at least until its thread is back on a CPU. */
static __always_inline void resume_call(struct task_struct *task)
{
	struct thread_state *thread = thread_find(task);

	if (thread && call_is_suspended(task, thread))
		thread->windows[OPENER_UNDER].seen_until = bpf_ktime_get_ns();
}

/* On sched_exit_tp, whose first argument says whether the thread had left the CPU. */
SEC("?raw_tp")
int perfgate_call_resumed(__u64 *args)
{
	if ((__u8)args[0])
		resume_call(bpf_get_current_task_btf());
	return 0;
}

/* For kernels without that. */
SEC("?tp_btf/sched_switch")
int perfgate_resume_call(__u64 *args)
{
	resume_call((void *)args[2]);
	return 0;
}

static long report_unseen(void *map __attribute__((unused)), void *key __attribute__((unused)),
			  struct timed_call *call, void *context __attribute__((unused)))
{
	call_report_unseen(call);
	return 0;
}

/* Run on request, at the end: no later call will take the place of those that are left. */
SEC("?raw_tp")
int perfgate_flush_calls(void)
{
	bpf_for_each_map_elem(&timed_calls, report_unseen, NULL, 0);
	return 0;
}
