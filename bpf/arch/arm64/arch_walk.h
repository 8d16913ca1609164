/* SPDX-License-Identifier: GPL-2.0-only */
/* What a stack walk must know of arm64: its registers, signal frames and a few instructions. */
#ifndef PERFGATE_BPF_ARCH_ARM64_ARCH_WALK_H
#define PERFGATE_BPF_ARCH_ARM64_ARCH_WALK_H

#include "../../shared/unwind.h"
#include "arch.h"

#define DWARF_BASE 28
#define DWARF_FP 29
#define DWARF_RETURN 30
#define DWARF_SP 31
#define NR_DWARF_REGISTERS 31
/* x0 to x17, which a callee need not preserve. */
#define NR_TRUSTED_SCRATCH_REGISTERS 18

#define HAS_LINK_REGISTER true
#define GO_KEEPS_G_IN_BASE true
/* For RULE_CGO_CALL. */
#define GO_DEPTH_TO_G (-8)

#define PLT_ENTRY_SIZE 16
#define MAX_INSTRUCTION_SIZE 4
#define PSR_MODE32_BIT 0x10

/* Offsets in the siginfo_t and ucontext_t that a handler leaves at the stack pointer when it returns. */
#define CONTEXT_REGISTERS 312
#define CONTEXT_BASE (CONTEXT_REGISTERS + 8 * DWARF_BASE)
#define CONTEXT_FP (CONTEXT_REGISTERS + 8 * DWARF_FP)
#define CONTEXT_SP (CONTEXT_REGISTERS + 8 * DWARF_SP)
#define CONTEXT_IP (CONTEXT_SP + 8)

/* What the frame pointer points to. */
struct frame_record {
	__u64 fp, link;
};

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct pt_regs___before_6_13 {
	__u64 stackframe[2];
};

struct pt_regs___since_6_13 {
	struct frame_record_meta {
		__u64 type;
	} stackframe;
};

#pragma clang attribute pop

static __always_inline __u64 regs_fp(const struct pt_regs *regs)
{
	return regs->regs[DWARF_FP];
}

static __always_inline __u64 regs_base(const struct pt_regs *regs)
{
	return regs->regs[DWARF_BASE];
}

static __always_inline __u64 thread_pointer(const struct task_struct *task)
{
	return task->thread.uw.tp_value;
}

static __always_inline bool regs_are_32_bit(const struct pt_regs *regs)
{
	return regs->pstate & PSR_MODE32_BIT;
}

/* Does the instruction pointer follow a system call that is under way? */
static __always_inline bool regs_follow_syscall(const struct pt_regs *regs)
{
	/* The number came from x8. An exec clears only that. */
	return regs_syscall_nr(regs) != -1 && (__s32)regs->regs[8] == regs_syscall_nr(regs);
}

/* A breakpoint leaves the registers as they were before the instruction that it stands for. */
static __always_inline bool regs_may_follow_breakpoint(const struct pt_regs *regs
						       __attribute__((unused)))
{
	return false;
}

/*
 * A number for the process's present program. The mm's own id cannot serve: it changes whenever
 * the machine runs out of ASIDs, and a call that is being timed would lose its start.
 */
static __always_inline __u64 address_space_id(const struct task_struct *task)
{
	return task->group_leader->start_time * 0x9e3779b97f4a7c15 ^
	       ((__u64)task->tgid << 32 | (__u32)task->self_exec_id);
}

/* A signature takes the bits above those of the current process's addresses. */
static __always_inline __u64 strip_signature(__u64 address)
{
	return address & (bpf_get_current_task_btf()->mm->task_size - 1);
}

/* All of the kernel's functions, and those of its modules, are within a few GiB of @near. */
static __always_inline __u64 strip_kernel_signature(__u64 address, __u64 near)
{
	const int unsure = 64 - MIN_ADDRESS_BITS;

	return near + ((__s64)((address - near) << unsure) >> unsure);
}

/*
 * These two yield the link register of each piece of kernel code that has been interrupted, or 0.
 * It leads to that code's caller or, once that code has made a call, back into itself.
 */
static __always_inline __u64 first_kernel_link(const struct overflow *overflow, __u64 *record)
{
	__u64 link = overflow->before_ip[DWARF_RETURN];

	*record = overflow->before_ip[DWARF_FP];
	return is_kernel_address(link) ? link : 0;
}

/* Steps over one frame record. That of an exception lies in the struct pt_regs that it has saved. */
static __always_inline __u64 next_kernel_link(__u64 *record)
{
	const struct pt_regs___before_6_13 *older = NULL;
	const struct pt_regs___since_6_13 *newer = NULL;
	__u64 regs = *record - (bpf_core_field_exists(older->stackframe)
					? bpf_core_field_offset(older->stackframe)
					: bpf_core_field_offset(newer->stackframe));
	struct frame_record found;
	struct {
		__u64 fp, link, sp, ip;
	} saved;

	if (!*record || bpf_probe_read_kernel(&found, sizeof(found), (void *)*record))
		return 0;
	*record = found.fp;
	/* Older kernels copy the interrupted fp and ip into the record, and newer ones clear it. */
	if (bpf_probe_read_kernel(&saved, sizeof(saved), (__u64 *)regs + DWARF_FP) ||
	    !is_kernel_address(saved.ip) ||
	    (found.link && (found.fp != saved.fp || found.link != saved.ip)))
		return 0;
	*record = saved.fp;
	return is_kernel_address(saved.link) ? saved.link : 0;
}

/* Read a register other than the stack pointer, from a signal's @context or, if 0, from @regs. */
static __always_inline long read_any_register(const struct pt_regs *regs, __u64 context,
					      __u32 number, __u64 *value)
{
	if (context)
		return bpf_probe_read_user(value, sizeof(*value),
					   (__u64 *)(context + CONTEXT_REGISTERS) + number);
	return bpf_probe_read_kernel(value, sizeof(*value), (const __u64 *)regs + number);
}

static __always_inline void set_link_rule(struct unwind_rule *rule, __u8 kind)
{
	*rule = (struct unwind_rule){
		.kind = kind,
		.base = DWARF_SP,
		.return_at = SAVED_IN_REGISTER,
		.return_offset = DWARF_RETURN,
	};
}

static __always_inline void set_record_rule(struct unwind_rule *rule, __u8 kind, __u8 base)
{
	*rule = (struct unwind_rule){
		.kind = kind,
		.base = base,
		.cfa_offset = sizeof(struct frame_record),
		.return_at = SAVED_AT_CFA,
		.return_offset = -8,
		.saved_at[TRACKED_FP] = SAVED_AT_CFA,
		.saved_offset[TRACKED_FP] = -16,
	};
}

/* The record may lie anywhere in its frame: gcc puts it at the bottom. */
static __always_inline void set_frame_pointer_rule(struct unwind_rule *rule)
{
	set_record_rule(rule, RULE_AT_LEAST, DWARF_FP);
	rule->saved_at[TRACKED_BASE] = SAVED_NOWHERE;
}

/* ret | retaa | retab | autiasp | autibsp */
static __always_inline bool is_return(__u32 word)
{
	return word == 0xd65f03c0 || (word & ~0x400) == 0xd65f0bff || (word & ~0x40) == 0xd50323bf;
}

/* adrp x16, PAGE; add x16, x16, #OFFSET; br x16: a linker's way to a distant function. */
static __always_inline bool is_in_veneer(__u64 ip, __u32 word)
{
	__u32 code[3];

	if (word == 0xd61f0200)
		ip -= 8;
	else if ((word & 0xffc003ff) == 0x91000210)
		ip -= 4;
	else if ((word & 0x9f00001f) != 0x90000010)
		return false;
	return !bpf_probe_read_user(code, sizeof(code), (void *)ip) &&
	       (code[0] & 0x9f00001f) == 0x90000010 && (code[1] & 0xffc003ff) == 0x91000210 &&
	       code[2] == 0xd61f0200;
}

/*
 * Work out the rule from the instructions at @ip, where they leave no doubt: the ends of a function,
 * CPython's trampoline, a veneer, and a signal's return.
 */
static __always_inline bool read_rule_from_code(__u64 ip, struct unwind_rule *rule)
{
	const __u32 pop_record = 0xa8c17bfd, set_fp = 0x910003fd;
	__u32 code[2];

	if (bpf_probe_read_user(code, sizeof(code), (void *)ip))
		return false;
	/* mov x8, #139; svc #0 */
	if (code[0] == 0xd2801168 && code[1] == 0xd4000001)
		rule->kind = RULE_SIGNAL;
	/* Or paciasp | pacibsp */
	else if (is_return(code[0]) || (code[0] & ~0x40) == 0xd503233f || is_in_veneer(ip, code[0]))
		set_link_rule(rule, RULE_REGISTER);
	/* ldp x29, x30, [sp], #16; ret | blr x3; ldp x29, x30, [sp], #16 */
	else if ((code[0] == pop_record && is_return(code[1])) ||
		 (code[0] == 0xd63f0060 && code[1] == pop_record))
		set_record_rule(rule, RULE_REGISTER, DWARF_SP);
	/* mov x29, sp | stp x29, x30, [sp, #-SIZE]!; mov x29, sp. Either may follow other pushes. */
	else if (code[0] == set_fp || ((code[0] & 0xffc07fff) == 0xa9807bfd && code[1] == set_fp))
		set_link_rule(rule, RULE_AT_LEAST);
	else
		return false;
	return true;
}

/* True unless the code before @address is readable and is no call. */
static __always_inline bool may_follow_call(__u64 address)
{
	__u32 word;

	/* bl | blr, with or without authentication */
	return bpf_probe_read_user(&word, sizeof(word), (void *)address - sizeof(word)) ||
	       (word & 0xfc000000) == 0x94000000 || (word & 0xfeff0000) == 0xd63f0000;
}

#endif
