/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's functions and the system calls that --under and --not-under name. */
#ifndef PERFGATE_UNWIND_KERNEL_CODE_H
#define PERFGATE_UNWIND_KERNEL_CODE_H

#include "gate/gate.h"
#include "symbols/kallsyms.h"
#include "unwind/predicates.h"

/*
 * Mark it in @settings, add its functions to @found, and add lines for --dry-run. Returns -1
 * after telling the user why.
 */
int kernel_code_mark(const struct predicate *predicate, struct walk_settings *settings,
		     struct kernel_symbols *found, struct strings *description);

/* Once the gate is loaded, since only a BPF program can always read the kernel's code. */
void kernel_code_warn_of_tail_calls(const struct gate *gate, const struct predicate *predicate,
				    const struct walk_settings *settings,
				    const struct kernel_symbols *found);

#endif
