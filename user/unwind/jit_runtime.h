/* SPDX-License-Identifier: GPL-2.0-only */
/* Which runtime a program is, and whether it was started so that its perf map shows every call. */
#ifndef PERFGATE_UNWIND_JIT_RUNTIME_H
#define PERFGATE_UNWIND_JIT_RUNTIME_H

#include <sys/types.h>

#include "util/target.h"

enum runtime_kind {
	RUNTIME_UNKNOWN,
	RUNTIME_PYTHON,
	RUNTIME_OLD_PYTHON,
	RUNTIME_NODE,
	RUNTIME_JAVA,
};

struct runtime {
	enum runtime_kind kind;
	/* A bit for each flag that it would need and lacks. */
	unsigned int missing;
	/* The program has overwritten its arguments, so it may have those flags after all. */
	bool retitled;
	/* Its map has shown V8's middle tier, which has inlining of its own. */
	bool uses_maglev;
};

struct runtime runtime_of_command(const struct target *target);
struct runtime runtime_of_process(pid_t pid);
/* Learn from a line of its perf map. */
void runtime_observe(struct runtime *runtime, const char *text);

/* No flag would make it write a map that can be followed. */
bool runtime_is_unsupported(const struct runtime *runtime);
/* What is wrong and the way out, to follow the program's name; NULL if nothing is. To be freed. */
char *runtime_problem(const struct runtime *runtime);

#endif
