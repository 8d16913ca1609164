/* SPDX-License-Identifier: GPL-2.0-only */
/* What every overflow filter asks first: is the gate open, and is the sample the target's own? */
#ifndef PERFGATE_BPF_FILTER_H
#define PERFGATE_BPF_FILTER_H

#include "maps.h"

/* A trap leaves the thread in the kernel with no system call, at the probe or just after it. */
static __always_inline bool is_in_probe(const struct overflow *overflow, struct task_struct *task)
{
	const struct pt_regs *user;
	__u16 distances;

	/* An event that counts every hit counts real ones, wherever they fall. */
	if (overflow->period <= 1)
		return false;
	user = user_regs(task);
	/* The kernel points the thread at the instruction's copy just before it notes the step. */
	if (task->utask && (task->utask->active_uprobe || task->utask->xol_vaddr == regs_ip(user)))
		return gate_settings.probe_distances[task->utask->vaddr % PROBE_SLOTS] & 1;
	if (!overflow_is_in_kernel(overflow) || regs_syscall_nr(user) != -1)
		return false;
	distances = gate_settings.probe_distances[regs_ip(user) % PROBE_SLOTS];
	for (int distance = 0; distance <= MAX_PROBE_DISTANCE && distances >> distance; distance++)
		if ((distances >> distance & 1) && is_breakpoint(regs_ip(user) - distance))
			return true;
	return false;
}

static __always_inline bool gate_admits(const struct overflow *overflow, struct task_struct *task)
{
	struct thread_state *thread = thread_find(task);
	struct gate_word *word = gate_word();
	bool open = !word || (__s64)word->value + (thread ? thread->word : 0) <= 0;

	return open && !(gate_settings.has_probes && is_in_probe(overflow, task));
}

#endif
