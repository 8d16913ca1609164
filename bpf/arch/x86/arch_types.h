/* SPDX-License-Identifier: GPL-2.0-only */
/* The fields of x86's own kernel structures that the programs use. CO-RE finds their offsets. */
#ifndef PERFGATE_BPF_ARCH_X86_ARCH_TYPES_H
#define PERFGATE_BPF_ARCH_X86_ARCH_TYPES_H

#include <linux/types.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct pt_regs {
	unsigned long bp, bx, cx, di;
	long orig_ax;
	unsigned long ip;
	unsigned long flags;
	unsigned long sp;
};

struct thread_info {
	__u32 status;
};

struct thread_struct {
	unsigned long fsbase, features;
};

/* The kernel's mm_context_t. */
struct mm_context {
	__u64 ctx_id;
	void *vdso;
};

#pragma clang attribute pop

#endif
