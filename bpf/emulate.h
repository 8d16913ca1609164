/* SPDX-License-Identifier: GPL-2.0-only */
/* Doing a probed ret ourselves, which spares the kernel a single step and a second trap. */
#ifndef PERFGATE_BPF_EMULATE_H
#define PERFGATE_BPF_EMULATE_H

#include "maps.h"

#define X86_EFLAGS_TF (1 << 8)
#define ARCH_SHSTK_SHSTK 1
#define USER_ADDRESS_BITS 47

static __always_inline bool may_have_shadow_stack(struct task_struct *task)
{
	if (!gate_settings.shadow_stacks)
		return false;
	return !bpf_core_field_exists(task->thread.features) ||
	       (task->thread.features & ARCH_SHSTK_SHSTK);
}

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

/* False if the processor must do it after all. */
static __always_inline bool emulate_return(struct task_struct *task, struct pt_regs *regs)
{
	__u64 target;

	if (!gate_settings.sets_registers || (regs->flags & X86_EFLAGS_TF) ||
	    may_have_shadow_stack(task) || !is_only_consumer(task, regs->ip))
		return false;
	/* The kernel skips the instruction only if the address has changed. */
	if (bpf_probe_read_user(&target, sizeof(target), (void *)regs->sp) ||
	    target >> USER_ADDRESS_BITS || target == regs->ip)
		return false;
	regs->ip = target;
	regs->sp += sizeof(target);
	return true;
}

#endif
