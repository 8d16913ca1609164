/* SPDX-License-Identifier: GPL-2.0-only */
/* What each kind of probe can read, and how it fetches that from its context. */
#ifndef PERFGATE_PROBE_ARGUMENTS_H
#define PERFGATE_PROBE_ARGUMENTS_H

#include "bpf/shared/values.h"
#include "symbols/usdt.h"

struct btf;

struct arguments {
	/* For messages, as in "the entry of f". */
	char place[256];
	/* A formula with no steps stands for one that cannot be read. */
	struct formula items[MAX_USDT_ARGUMENTS], retval;
	size_t count;
	/* The ways out, where there are no arguments or no return value. */
	const char *why_none, *why_no_retval;
	/* Mask of enum memory. */
	unsigned int memory;
};

void arguments_of_function(struct arguments *arguments, const char *name, bool at_return);
void arguments_of_usdt(struct arguments *arguments, const struct image *image,
		       const struct usdt *usdt);
void arguments_of_syscall(struct arguments *arguments, const char *name, bool at_return);
/* @btf is the kernel's, or NULL. A kprobe is given registers, and an fentry program an array. */
void arguments_of_kernel_function(struct arguments *arguments, const struct btf *btf,
				  const char *name, bool at_return, bool by_kprobe);
/* @name is SYSTEM:NAME. */
void arguments_of_tracepoint(struct arguments *arguments, const struct btf *btf, const char *name);

#endif
