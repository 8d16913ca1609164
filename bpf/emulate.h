/* SPDX-License-Identifier: GPL-2.0-only */
/* Emulating a probed return, which spares the kernel a single step and a second trap. */
#ifndef PERFGATE_BPF_EMULATE_H
#define PERFGATE_BPF_EMULATE_H

#include "maps.h"

/* Any other tracer of this instruction must find the registers as they were. */
static __always_inline bool is_only_consumer(struct task_struct *task, __u64 address)
{
	struct uprobe_dispatch_data *dispatch, copy;
	struct list_head *head, ends;
	struct uprobe *uprobe;

	if (!bpf_core_field_exists(struct trace_uprobe, uprobe) ||
	    !bpf_core_field_exists(struct uprobe, consumers))
		return false;
	dispatch = (void *)task->utask->vaddr;
	if (bpf_probe_read_kernel(&copy, sizeof(copy), dispatch) || copy.bp_addr != address)
		return false;
	uprobe = BPF_CORE_READ(copy.tu, uprobe);
	head = (void *)uprobe + bpf_core_field_offset(uprobe->consumers);
	return !bpf_probe_read_kernel(&ends, sizeof(ends), head) && ends.next == ends.prev;
}

/* If the processor has a stack of its own to pop, neither we nor the kernel may emulate a return. */
static __always_inline bool processor_must_return(struct task_struct *task)
{
	return gate_state.branch_call_stack ||
	       (gate_settings.shadow_stacks && may_use_shadow_stack(task));
}

/* Do the return if that is allowed, and give the counter for this kind of hit. */
static __always_inline enum counter emulate_return(struct task_struct *task, struct pt_regs *regs)
{
	if (processor_must_return(task))
		return COUNT_STEPPED_HITS;
	if (gate_settings.sets_registers && !regs_are_stepping(regs) &&
	    is_only_consumer(task, regs_ip(regs)) && regs_return(regs))
		return COUNT_EMULATED_HITS;
	return COUNT_RETURN_HITS;
}

#endif
