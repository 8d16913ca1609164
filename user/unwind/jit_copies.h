/* SPDX-License-Identifier: GPL-2.0-only */
/* V8 may map its builtins a second time, near the code that it generates, and lists only the first. */
#ifndef PERFGATE_UNWIND_JIT_COPIES_H
#define PERFGATE_UNWIND_JIT_COPIES_H

#include <sys/types.h>

#include "unwind/jit_code.h"

/* A process's executable mappings of files. A zeroed one has not been read. */
struct jit_copies {
	struct file_mapping *items;
	size_t count;
	bool loaded;
};

/* Add @range to @code at each other address where @pid has mapped the same part of the same file. */
void jit_copies_add(struct jit_copies *copies, pid_t pid, struct jit_range range,
		    struct jit_code *code);
void jit_copies_forget(struct jit_copies *copies);

#endif
