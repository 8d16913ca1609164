// SPDX-License-Identifier: GPL-2.0-only
/* Calls that start, replace or end a process. */
#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ways.h"

#define STACK_SIZE 65536

static void reap(pid_t child)
{
	int status;

	if (child < 0 || waitpid(child, &status, 0) < 0 || status)
		errx(1, "a child failed");
}

/* "hundred_deep" shows that the new program is probed, and starts outside. */
static void become_another(void)
{
	execl("/proc/self/exe", "ways", "hundred_deep", NULL);
	_exit(1);
}

static pid_t gated_fork(void)
{
	pid_t child = fork();

	mark('b');
	return child;
}

KIND(fork)
{
	pid_t child = gated_fork();

	mark('a');
	if (!child)
		_exit(0);
	reap(child);
}

static void gated_vfork(void)
{
	/* NOLINTBEGIN(clang-analyzer-*fork): the child's work is the point. */
	pid_t child = vfork();

	if (!child) {
		mark('b');
		become_another();
	}
	/* NOLINTEND(clang-analyzer-*fork) */
	reap(child);
	mark('b');
}

KIND(vfork)
{
	gated_vfork();
	mark('a');
}

static int run_clone(void *unused)
{
	mark('b');
	return 0;
}

static void gated_clone(char *stack)
{
	reap(clone(run_clone, stack, CLONE_VM | CLONE_VFORK | SIGCHLD, NULL));
	mark('b');
}

/* As posix_spawn() does, and on a stack above the call's frame. */
KIND(clone)
{
	char stack[STACK_SIZE] __attribute__((aligned(16)));

	gated_clone(stack + STACK_SIZE);
	mark('a');
}

static void gated_exec(void)
{
	execl("/", "fails", NULL);
	mark('b');
	become_another();
}

KIND(exec)
{
	gated_exec();
}

static void mark_at_exit(void)
{
	mark('b');
}

static void gated_exit(void)
{
	mark('b');
	exit(7);
}

KIND(exit)
{
	atexit(mark_at_exit);
	gated_exit();
}
