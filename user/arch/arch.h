/* SPDX-License-Identifier: GPL-2.0-only */
/* Facts about the processor and its kernel. The folder that ARCH names implements them. */
#ifndef PERFGATE_ARCH_ARCH_H
#define PERFGATE_ARCH_ARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct btf;

/* NULL if no system call has this number. */
const char *arch_syscall_name(int nr);
/* What most architectures call the system call @call in the name of its function. */
const char *syscall_name_in_kernel(const char *call);
/* The kernel function that implements the system call named @call. To be freed. */
char *arch_syscall_function(const char *call);
/* The kernel function that every 32-bit system call passes; NULL if there is none, or no @btf. */
const char *arch_compat_syscall_function(const struct btf *btf);

/* Does the kernel jump to the function @name in place of a return instruction? */
bool arch_is_return_thunk(const char *name);

/* Can a thread on this machine have a shadow stack? */
bool arch_has_shadow_stacks(void);

/* With a period of 1, might this hardware event go to a branch recorder that batches samples? */
bool arch_may_batch_branches(uint32_t type, uint64_t config);

/* The dynamic loader of ordinary programs. */
const char *arch_system_loader(void);

struct arch_code {
	const uint8_t *bytes;
	size_t size;
};

/*
 * Two functions that do nothing, for timing a probe on their first instruction. The kernel
 * emulates that of one, and takes a single step over that of the other.
 */
struct arch_code arch_emulated_code(void);
struct arch_code arch_stepped_code(void);
/* A third, which is only a return. */
struct arch_code arch_return_code(void);

#endif
