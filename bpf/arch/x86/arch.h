/* SPDX-License-Identifier: GPL-2.0-only */
/* Registers, stacks and breakpoints. The include path chooses the architecture. */
#ifndef PERFGATE_BPF_ARCH_X86_ARCH_H
#define PERFGATE_BPF_ARCH_X86_ARCH_H

#include <stdbool.h>
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_core_read.h>

#include "../../kernel_types.h"
#include "nops.h"

#define INT3 0xcc
#define TS_COMPAT 0x0002
#define X86_EFLAGS_TF (1 << 8)
#define ARCH_SHSTK_SHSTK 1
#define USER_ADDRESS_BITS 47
/* Can a probe be a PROBE_SWITCH_BY_LANDING? */
#define SWITCHES_BY_LANDING false

/* The ABI's struct bpf_perf_event_data, whose header would bring a second struct pt_regs. */
struct overflow {
	__u64 before_ip[16], ip, after_ip[4];
	__u64 period;
};

static __always_inline __u64 overflow_ip(const struct overflow *overflow)
{
	return overflow->ip;
}

static __always_inline bool is_kernel_address(__u64 address)
{
	return address & (1ULL << 63);
}

static __always_inline bool overflow_is_in_kernel(const struct overflow *overflow)
{
	return is_kernel_address(overflow->ip);
}

static __always_inline __u64 regs_ip(const struct pt_regs *regs)
{
	return regs->ip;
}

static __always_inline __u64 regs_sp(const struct pt_regs *regs)
{
	return regs->sp;
}

/* Where perfgate.h leaves a label for its probe. */
static __always_inline __u64 regs_app_label(const struct pt_regs *regs)
{
	return regs->di;
}

/* -1 if the thread entered the kernel in some other way. */
static __always_inline long regs_syscall_nr(const struct pt_regs *regs)
{
	return regs->orig_ax;
}

/* Is it in a 32-bit system call? */
static __always_inline bool in_compat_syscall(struct task_struct *task)
{
	return task->thread_info.status & TS_COMPAT;
}

/* Is it in clone, fork, vfork or clone3? It may also have left that, if it has not been interrupted since. */
static __always_inline bool is_starting_a_task(struct task_struct *task, const struct pt_regs *regs)
{
	long nr = regs_syscall_nr(regs);

	if (in_compat_syscall(task))
		return nr == 2 || nr == 120 || nr == 190 || nr == 435;
	return (nr >= 56 && nr <= 58) || nr == 435;
}

/* Given the stack pointer at a function's entry or at its ret, the one after it has returned. */
static __always_inline __u64 sp_after_return(__u64 sp)
{
	return sp + sizeof(__u64);
}

/* The reverse. */
static __always_inline __u64 sp_before_return(__u64 sp)
{
	return sp - sizeof(__u64);
}

/* At a function's entry or tail call: what read_return_address() needs. Here, its address. */
static __always_inline __u64 regs_return_link(const struct pt_regs *regs)
{
	return regs->sp;
}

/* 0 if it cannot be read. */
static __always_inline __u64 read_return_address(__u64 link)
{
	__u64 address = 0;

	bpf_probe_read_user(&address, sizeof(address), (void *)link);
	return address;
}

/* Has the stack lost the return address of a call that began at @entry_sp? */
static __always_inline bool return_address_is_lost(const struct pt_regs *regs
						   __attribute__((unused)),
						   __u64 entry_sp, __u64 address)
{
	__u64 found;

	return !bpf_probe_read_user(&found, sizeof(found), (void *)entry_sp) && found != address;
}

static __always_inline bool is_breakpoint(__u64 address)
{
	__u8 code = 0;

	bpf_probe_read_user(&code, sizeof(code), (void *)address);
	return code == INT3;
}

/* The same, but the breakpoint may come after the long nops that get no probe. */
static __always_inline bool leads_to_breakpoint(__u64 address)
{
	for (int i = 0; i <= MAX_SKIPPED_NOPS; i++) {
		__u32 code = 0;

		bpf_probe_read_user(&code, sizeof(code), (void *)address);
		if ((__u8)code == INT3)
			return true;
		address += skipped_nop_length(code);
	}
	return false;
}

/* Is a debugger single-stepping the thread? */
static __always_inline bool regs_are_stepping(const struct pt_regs *regs)
{
	return regs->flags & X86_EFLAGS_TF;
}

/* For a machine that has shadow stacks. True if the kernel does not say. */
static __always_inline bool may_use_shadow_stack(struct task_struct *task)
{
	return !bpf_core_field_exists(task->thread.features) ||
	       (task->thread.features & ARCH_SHSTK_SHSTK);
}

/* Change the registers as a plain return would. False if they are left alone. */
static __always_inline bool regs_return(struct pt_regs *regs)
{
	__u64 target;

	/* The kernel skips the probed instruction only if the address has changed. */
	if (bpf_probe_read_user(&target, sizeof(target), (void *)regs->sp) ||
	    target >> USER_ADDRESS_BITS || target == regs->ip)
		return false;
	regs->ip = target;
	regs->sp += sizeof(target);
	return true;
}

#endif
