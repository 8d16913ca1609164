/* SPDX-License-Identifier: GPL-2.0-only */
/* The fields of arm64's own kernel structures that the programs use. CO-RE finds their offsets. */
#ifndef PERFGATE_BPF_ARCH_ARM64_ARCH_TYPES_H
#define PERFGATE_BPF_ARCH_ARM64_ARCH_TYPES_H

#include <linux/types.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct pt_regs {
	__u64 regs[31];
	__u64 sp, pc, pstate;
	__s32 syscallno;
};

struct thread_info {
	unsigned long flags;
};

struct thread_struct {
	struct {
		unsigned long tp_value;
	} uw;
};

/* The kernel's mm_context_t. */
struct mm_context {
	void *vdso;
};

#pragma clang attribute pop

#endif
