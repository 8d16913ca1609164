/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's functions and the system calls that --under and --not-under name. */
#ifndef PERFGATE_UNWIND_KERNEL_CODE_H
#define PERFGATE_UNWIND_KERNEL_CODE_H

#include <stdio.h>

#include "bpf/shared/unwind.h"
#include "unwind/predicates.h"

/* Mark it in @settings, and add lines for --dry-run. Returns -1 after telling the user why. */
int kernel_code_mark(const struct predicate *predicate, struct walk_settings *settings,
		     struct strings *description);

#endif
