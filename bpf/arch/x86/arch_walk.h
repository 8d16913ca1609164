/* SPDX-License-Identifier: GPL-2.0-only */
/* What a stack walk must know of x86-64: its registers, signal frames and a few instructions. */
#ifndef PERFGATE_BPF_ARCH_X86_ARCH_WALK_H
#define PERFGATE_BPF_ARCH_X86_ARCH_WALK_H

#include "../../shared/unwind.h"
#include "arch.h"

#define DWARF_BASE 3
#define DWARF_FP 6
#define DWARF_SP 7
#define DWARF_RETURN 16
#define NR_DWARF_REGISTERS 16
/* None: a call puts its return address on the stack, so no rule is known to need one. */
#define NR_TRUSTED_SCRATCH_REGISTERS 0

#define HAS_LINK_REGISTER false
#define GO_KEEPS_G_IN_BASE false
/* For RULE_CGO_CALL. */
#define GO_DEPTH_TO_G 8

#define PLT_ENTRY_SIZE 16
#define MAX_INSTRUCTION_SIZE 15
#define USER32_CS 0x23

/* Offsets in the ucontext_t that a signal handler leaves at the stack pointer when it returns. */
#define CONTEXT_REGISTERS 40
#define CONTEXT_FP 120
#define CONTEXT_BASE 128
#define CONTEXT_SP 160
#define CONTEXT_IP 168

static __always_inline __u64 regs_fp(const struct pt_regs *regs)
{
	return regs->bp;
}

static __always_inline __u64 regs_base(const struct pt_regs *regs)
{
	return regs->bx;
}

static __always_inline __u64 thread_pointer(const struct task_struct *task)
{
	return task->thread.fsbase;
}

/* The code segment follows the instruction pointer. Its field's type differs between kernels. */
static __always_inline bool regs_are_32_bit(const struct pt_regs *regs)
{
	return *(const __u16 *)((const void *)regs + bpf_core_field_offset(regs->ip) + 8) ==
	       USER32_CS;
}

/* Does the instruction pointer follow a system call that is under way? */
static __always_inline bool regs_follow_syscall(const struct pt_regs *regs)
{
	/* The instruction copies it to rcx. An exec or a signal then changes only one of the two. */
	return regs_syscall_nr(regs) != -1 && regs->cx == regs->ip;
}

/*
 * In the kernel: may the registers be those of no instruction? A breakpoint leaves the instruction
 * pointer past code that has yet to run. The kernel then moves it back and, where it emulates a push
 * or a call, changes the stack pointer before it moves on.
 */
static __always_inline bool regs_may_follow_breakpoint(const struct pt_regs *regs)
{
	return regs_syscall_nr(regs) == -1 &&
	       (is_breakpoint(regs->ip - 1) || is_breakpoint(regs->ip));
}

/* No other address space has ever had this number. */
static __always_inline __u64 address_space_id(const struct task_struct *task)
{
	return task->mm->context.ctx_id;
}

/* Return addresses are not signed, and all of them are on the stack. */
static __always_inline __u64 strip_signature(__u64 address)
{
	return address;
}

static __always_inline __u64 strip_kernel_signature(__u64 address,
						    __u64 near __attribute__((unused)))
{
	return address;
}

static __always_inline __u64 first_kernel_link(const struct overflow *overflow
					       __attribute__((unused)),
					       __u64 *record __attribute__((unused)))
{
	return 0;
}

static __always_inline __u64 next_kernel_link(__u64 *record __attribute__((unused)))
{
	return 0;
}

/* Read a register other than the stack pointer, from a signal's @context or, if 0, from @regs. */
static __always_inline long read_any_register(const struct pt_regs *regs, __u64 context,
					      __u32 number, __u64 *value)
{
	/* Digit N from the right is the word that holds DWARF's register N in that structure. */
	const __u64 in_pt_regs = 0x0123678904ed5bca, in_sigcontext = 0x76543210fa89becd;
	__u64 word = (context ? in_sigcontext : in_pt_regs) >> 4 * number & 0xf;

	if (context)
		return bpf_probe_read_user(value, sizeof(*value),
					   (__u64 *)(context + CONTEXT_REGISTERS) + word);
	return bpf_probe_read_kernel(value, sizeof(*value), (const __u64 *)regs + word);
}

/* The return address is the highest of a frame's @words; the frame pointer may be the next. */
static __always_inline void set_simple_rule(struct unwind_rule *rule, __u8 base, int words,
					    bool saves_fp)
{
	*rule = (struct unwind_rule){
		.kind = RULE_REGISTER,
		.base = base,
		.cfa_offset = 8 * words,
		.return_at = SAVED_AT_CFA,
		.return_offset = -8,
		.saved_at[TRACKED_FP] = saves_fp ? SAVED_AT_CFA : SAVED_UNCHANGED,
		.saved_offset[TRACKED_FP] = -16,
	};
}

static __always_inline void set_frame_pointer_rule(struct unwind_rule *rule)
{
	set_simple_rule(rule, DWARF_FP, 2, true);
	rule->saved_at[TRACKED_BASE] = SAVED_NOWHERE;
}

/* Do the first @length bytes of @code, read as a little-endian number, equal @bytes? */
static __always_inline bool code_is(__u64 code, int length, __u64 bytes)
{
	return (code & (~0ULL >> (64 - 8 * length))) == bytes;
}

/* Is the instruction that ends with the 8 bytes of @code a call? */
static __always_inline bool ends_with_call(__u64 code)
{
	/* An indirect one is ff, a byte whose middle three bits are 2, and up to 5 bytes more. */
	for (int length = 2; length <= 7; length++)
		if ((code >> (64 - 8 * length) & 0x38ff) == 0x10ff)
			return true;
	return (__u8)(code >> 24) == 0xe8;
}

/*
 * Work out the rule from the instructions at @ip, where they leave no doubt: the ends of a function,
 * CPython's trampoline, and a signal's return.
 */
static __always_inline bool read_rule_from_code(__u64 ip, struct unwind_rule *rule)
{
	__u64 code;

	if (bpf_probe_read_user(&code, sizeof(code), (void *)ip))
		return false;
	/* mov $15,%rax; syscall | mov $15,%eax; syscall */
	if (code_is(code, 8, 0x0f0000000fc0c748) || code_is(code, 7, 0x050f0000000fb8))
		rule->kind = RULE_SIGNAL;
	/* ret | push %rbp; mov %rsp,%rbp | sub $8,%rsp; call *%rcx | endbr64; sub $8,%rsp */
	else if (code_is(code, 1, 0xc3) || code_is(code, 4, 0xe5894855) ||
		 code_is(code, 6, 0xd1ff08ec8348) || code_is(code, 8, 0x08ec8348fa1e0ff3))
		set_simple_rule(rule, DWARF_SP, 1, false);
	/* add $8,%rsp; ret | call *%rcx; add $8,%rsp; ret */
	else if (code_is(code, 5, 0xc308c48348) || code_is(code, 7, 0xc308c48348d1ff))
		set_simple_rule(rule, DWARF_SP, 2, false);
	/* pop %rbp; ret | mov %rsp,%rbp */
	else if (code_is(code, 2, 0xc35d) || code_is(code, 3, 0xe58948))
		set_simple_rule(rule, DWARF_SP, 2, true);
	else
		return false;
	return true;
}

/* True unless the code before @address is readable and is no call. */
static __always_inline bool may_follow_call(__u64 address)
{
	__u64 code;

	return bpf_probe_read_user(&code, sizeof(code), (void *)address - sizeof(code)) ||
	       ends_with_call(code);
}

#endif
