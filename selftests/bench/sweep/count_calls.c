// SPDX-License-Identifier: GPL-2.0-only
/*
 * count_calls OFFSET RESULT PROGRAM FILE COMMAND...: write to RESULT how many of PROGRAM's
 * outermost calls of the function at OFFSET in FILE ended, and how many never did.
 *
 * One hardware breakpoint is on the entry, and one on the outermost call's return address. That
 * needs no knowledge of the function and changes no code, so COMMAND can be perfgate, and both
 * count the very same run. A call that is left by longjmp is seen to be over only at the next
 * call that is higher on the stack.
 */
#include <err.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include "tracer.h"

#define MAX_THREADS 256
#define DR_ENTRY 0
#define DR_RETURN 1
#define DR_CONTROL 7
#define ENABLE(dr) (1U << (2 * (dr)))

static struct thread {
	pid_t tid;
	/* Where the outermost call's return address is, or 0. */
	uint64_t sp;
	uint64_t returns_to;
} threads[MAX_THREADS];
static size_t nr_threads;
static uint64_t entry;
static unsigned long begun, ended;

static void set_debug_register(pid_t tid, int number, uint64_t value)
{
	tracer_request(PTRACE_POKEUSER, tid,
		       offsetof(struct user, u_debugreg) + number * sizeof(value), value);
}

static struct thread *thread_of(pid_t tid)
{
	for (size_t i = 0; i < nr_threads; i++)
		if (threads[i].tid == tid)
			return &threads[i];
	if (nr_threads == MAX_THREADS)
		errx(125, "more than %d threads", MAX_THREADS);
	threads[nr_threads].tid = tid;
	return &threads[nr_threads++];
}

static void watch_thread(pid_t tid)
{
	set_debug_register(tid, DR_ENTRY, entry);
	set_debug_register(tid, DR_CONTROL, ENABLE(DR_ENTRY) | ENABLE(DR_RETURN));
}

static void watch_first_thread(pid_t tid, uint64_t base)
{
	entry += base;
	watch_thread(tid);
}

static void begin_call(struct thread *thread, uint64_t sp)
{
	uint64_t returns_to = tracer_request(PTRACE_PEEKDATA, thread->tid, sp, 0);

	if (returns_to != thread->returns_to)
		set_debug_register(thread->tid, DR_RETURN, returns_to);
	thread->returns_to = returns_to;
	thread->sp = sp;
	begun++;
}

static bool note_hit(pid_t tid, struct user_regs_struct *regs)
{
	struct thread *thread = thread_of(tid);

	if (regs->rip != entry && regs->rip != thread->returns_to)
		return false;
	if (thread->sp && regs->rsp > thread->sp) {
		thread->sp = 0;
		ended++;
	}
	if (regs->rip == entry && !thread->sp)
		begin_call(thread, regs->rsp);
	return true;
}

int main(int argc, char **argv)
{
	struct tracer tracer = { .mapped = watch_first_thread,
				 .thread_started = watch_thread,
				 .trapped = note_hit };
	FILE *result;
	int status;

	if (argc < 6)
		errx(125, "usage: count_calls OFFSET RESULT PROGRAM FILE COMMAND...");
	entry = strtoull(argv[1], NULL, 16);
	result = fopen(argv[2], "we");
	if (!result)
		err(125, "%s", argv[2]);
	tracer.program = argv[3];
	tracer.file = argv[4];
	status = tracer_run(&tracer, argv + 5);
	fprintf(result, "%lu %lu\n", ended, begun - ended);
	return status;
}
