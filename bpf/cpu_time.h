/* SPDX-License-Identifier: GPL-2.0-only */
/* The target's CPU time, against which the overhead is judged. The scheduler has it for each task. */
#ifndef PERFGATE_BPF_CPU_TIME_H
#define PERFGATE_BPF_CPU_TIME_H

#include "maps.h"

/* Two CPUs may race here. One of them then takes a negative amount, and the sum stays right. */
static __always_inline __u64 take_growth(__u64 *seen, __u64 now)
{
	return now - __sync_lock_test_and_set(seen, now);
}

/* Count the time since the last call for @task, if it is the target's; otherwise pass over it. */
static __always_inline void collect_cpu_time(struct task_struct *task, struct thread_state *thread)
{
	__u64 ran = take_growth(&thread->ran_ns, task->se.sum_exec_runtime), waited = 0;

	if (bpf_core_field_exists(task->sched_info.run_delay))
		waited = take_growth(&thread->waited_ns, task->sched_info.run_delay);
	if (!gate_settings.system_wide && thread->role == ROLE_RECORDED)
		thread->time_counts = true;
	if (!thread->time_counts)
		return;
	count_many(COUNT_RAN_NS, ran);
	count_many(COUNT_WAITED_NS, waited);
}

#endif
