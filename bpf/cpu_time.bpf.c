// SPDX-License-Identifier: GPL-2.0-only
/* Collects CPU time when the tool asks and when a task ends, so that a context switch pays nothing. */
#include "cpu_time.h"

SEC("?iter/task")
int perfgate_cpu_time(struct bpf_iter__task *ctx)
{
	struct task_struct *task = ctx->task;
	struct thread_state *thread;

	if (!task)
		return 0;
	/* In a system-wide recording any task may yet meet a trigger, and its past must not count. */
	thread = gate_settings.system_wide ? thread_create(task) : thread_find(task);
	if (thread)
		collect_cpu_time(task, thread);
	return 0;
}

/* At its exit, a task's time is up to a tick out of date, which may be all of a short life. */
SEC("?tp_btf/sched_process_free")
int perfgate_last_cpu_time(__u64 *args)
{
	struct task_struct *task = (void *)args[0];
	struct thread_state *thread = thread_find(task);

	if (thread)
		collect_cpu_time(task, thread);
	return 0;
}
