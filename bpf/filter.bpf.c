// SPDX-License-Identifier: GPL-2.0-only
/* The bpf engine: drops a sample if the gate is shut, or if it fell in one of our own probes. */
#include "maps.h"

/* A trap leaves the thread in the kernel with no system call, at the probe or just after it. */
static __always_inline bool is_in_probe(const struct overflow *overflow, struct task_struct *task)
{
	const struct pt_regs *user;
	__u8 distance;

	/* An event that counts every hit counts real ones, wherever they fall. */
	if (overflow->period <= 1)
		return false;
	if (task->utask && task->utask->active_uprobe)
		return gate_settings.probe_distances[task->utask->vaddr % PROBE_SLOTS] == 1;
	user = user_regs(task);
	if (!overflow_is_in_kernel(overflow) || regs_syscall_nr(user) != -1)
		return false;
	distance = gate_settings.probe_distances[regs_ip(user) % PROBE_SLOTS];
	return distance && is_breakpoint(regs_ip(user) - (distance - 1));
}

SEC("perf_event")
int perfgate_filter(const struct overflow *overflow)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *thread = thread_find(task);
	struct gate_word *word = gate_word();
	bool open = !word || (__s64)word->value + (thread ? thread->word : 0) <= 0;

	if (open && !(gate_settings.has_probes && is_in_probe(overflow, task)))
		return 1;
	count(COUNT_FILTER_DROPPED);
	return 0;
}
