/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a command under ptrace, and watches the one process of it that executes a given program. */
#ifndef PERFGATE_SWEEP_TRACER_H
#define PERFGATE_SWEEP_TRACER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/ptrace.h>
#include <sys/types.h>
#include <sys/user.h>

struct tracer {
	/* Both without symbolic links. @file is @program or one of its libraries. */
	const char *program, *file;
	/* The file's code has been mapped, and none has run. Offset 0 would be at @base. */
	void (*mapped)(pid_t tid, uint64_t base);
	/* Optional: a later thread is about to start. */
	void (*thread_started)(pid_t tid);
	/* False if the SIGTRAP is the program's own. */
	bool (*trapped)(pid_t tid, struct user_regs_struct *regs);
};

/* Returns the command's status, as a shell would give it. */
int tracer_run(const struct tracer *tracer, char **command);

/* ptrace(), which may fail only because the thread has been killed. */
long tracer_request(enum __ptrace_request request, pid_t tid, uint64_t address, uint64_t data);

#endif
