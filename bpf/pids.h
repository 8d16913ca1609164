/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFGATE_BPF_PIDS_H
#define PERFGATE_BPF_PIDS_H

#include "maps.h"

/* Its id in the pid namespace at @level. */
static __always_inline __u32 id_at(struct task_struct *task, __u32 level)
{
	struct pid *pid = BPF_CORE_READ(task, thread_pid);
	void *number = (void *)pid + bpf_core_field_offset(pid->numbers) +
		       (__u64)level * bpf_core_type_size(struct upid);

	return BPF_CORE_READ(pid, level) < level ? 0 : BPF_CORE_READ((struct upid *)number, nr);
}

/* Its id in the pid namespace of the current task. */
static __always_inline __u32 task_id(struct task_struct *task)
{
	return id_at(task, bpf_get_current_task_btf()->thread_pid->level);
}

#endif
