/* SPDX-License-Identifier: GPL-2.0-only */
/* Registers, stacks and breakpoints. The include path chooses the architecture. */
#ifndef PERFGATE_BPF_ARCH_ARM64_ARCH_H
#define PERFGATE_BPF_ARCH_ARM64_ARCH_H

#include <stdbool.h>
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_core_read.h>

#include "../../kernel_types.h"

/* brk #5 */
#define UPROBE_BREAKPOINT 0xd42000a0
#define TIF_32BIT 22
#define LINK_REGISTER 30
/* No kernel gives a process fewer, so no signature reaches down into these. */
#define MIN_ADDRESS_BITS 36
#define MAX_WORDS_SEARCHED 8192
/* Can a probe be a PROBE_SWITCH_BY_LANDING? */
#define SWITCHES_BY_LANDING true

/* The ABI's struct bpf_perf_event_data, whose header would bring a second struct pt_regs. */
struct overflow {
	__u64 before_ip[32], ip, pstate;
	__u64 period;
};

static __always_inline __u64 overflow_ip(const struct overflow *overflow)
{
	return overflow->ip;
}

/* The top byte may be a tag. */
static __always_inline bool is_kernel_address(__u64 address)
{
	return address & (1ULL << 55);
}

static __always_inline bool overflow_is_in_kernel(const struct overflow *overflow)
{
	return is_kernel_address(overflow->ip);
}

static __always_inline __u64 regs_ip(const struct pt_regs *regs)
{
	return regs->pc;
}

static __always_inline __u64 regs_sp(const struct pt_regs *regs)
{
	return regs->sp;
}

/* Where perfgate.h leaves a label for its probe. */
static __always_inline __u64 regs_app_label(const struct pt_regs *regs)
{
	return regs->regs[0];
}

/* -1 if the thread entered the kernel in some other way. */
static __always_inline long regs_syscall_nr(const struct pt_regs *regs)
{
	return regs->syscallno;
}

/* Is it in a 32-bit system call? */
static __always_inline bool in_compat_syscall(struct task_struct *task)
{
	return task->thread_info.flags >> TIF_32BIT & 1;
}

/* Is it in clone, fork, vfork or clone3? It may also have left that, if it has not been interrupted since. */
static __always_inline bool is_starting_a_task(struct task_struct *task, const struct pt_regs *regs)
{
	long nr = regs_syscall_nr(regs);

	if (in_compat_syscall(task))
		return nr == 2 || nr == 120 || nr == 190 || nr == 435;
	return nr == 220 || nr == 435;
}

/* Given the stack pointer at a function's entry or at its ret, the one after it has returned. */
static __always_inline __u64 sp_after_return(__u64 sp)
{
	return sp;
}

/* The reverse. */
static __always_inline __u64 sp_before_return(__u64 sp)
{
	return sp;
}

/* At a function's entry or tail call: what read_return_address() needs. It is not signed there. */
static __always_inline __u64 regs_return_link(const struct pt_regs *regs)
{
	return regs->regs[LINK_REGISTER];
}

static __always_inline __u64 read_return_address(__u64 link)
{
	return link;
}

static __always_inline bool is_same_address(__u64 maybe_signed, __u64 address)
{
	return !((maybe_signed ^ address) << (64 - MIN_ADDRESS_BITS));
}

struct return_search {
	__u64 entry_sp, address, found;
};

/* A word that cannot be read may be the one. */
static inline long search_for_return(__u32 index, struct return_search *search)
{
	__u64 word;

	search->found =
		bpf_probe_read_user(&word, sizeof(word), (__u64 *)search->entry_sp - index - 1) ||
		is_same_address(word, search->address);
	return search->found;
}

/*
 * Has the stack lost the return address of a call that began at @entry_sp? A function may save
 * it anywhere in its frame, or leave it in the link register.
 */
static __always_inline bool return_address_is_lost(const struct pt_regs *regs, __u64 entry_sp,
						   __u64 address)
{
	struct return_search search = { entry_sp, address, false };
	__u64 nr_words = (entry_sp - regs_sp(regs)) / sizeof(__u64);

	if (nr_words > MAX_WORDS_SEARCHED || is_same_address(regs_return_link(regs), address))
		return false;
	bpf_loop(nr_words, search_for_return, &search, 0);
	return !search.found;
}

static __always_inline bool is_breakpoint(__u64 address)
{
	__u32 code = 0;

	bpf_probe_read_user(&code, sizeof(code), (void *)address);
	return code == UPROBE_BREAKPOINT;
}

static __always_inline bool leads_to_breakpoint(__u64 address)
{
	return is_breakpoint(address);
}

/* The kernel carries out a probed return itself, so the next three leave it all to the kernel. */
static __always_inline bool regs_are_stepping(const struct pt_regs *regs __attribute__((unused)))
{
	return true;
}

static __always_inline bool may_use_shadow_stack(struct task_struct *task __attribute__((unused)))
{
	return true;
}

static __always_inline bool regs_return(struct pt_regs *regs __attribute__((unused)))
{
	return false;
}

#endif
