// SPDX-License-Identifier: GPL-2.0-only
/*
 * By ptrace and not SIGSTOP: the target's parent and shell see nothing, and the
 * kernel lets the target go if perfgate dies.
 */
#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arch/arch.h"
#include "record/hold.h"
#include "util/diag.h"
#include "util/process.h"

#define STOP_TIMEOUT_NS 10000000000ULL
#define RELEASE_TIMEOUT_NS 2000000000ULL
#define REAP_INTERVAL_US 50000
#define WAY_OUT "the target must be still while perf starts, unless -i leaves out new threads"

static bool is_held(const struct hold *hold, pid_t tid)
{
	for (size_t i = 0; i < hold->count; i++)
		if (hold->items[i].tid == tid)
			return true;
	return false;
}

/*
 * Collect the threads that have died while held. Until then an exec in their
 * process cannot finish, nor can its parent learn of its end.
 */
static void reap_dead(const struct hold *hold)
{
	siginfo_t info;

	for (size_t i = 0; i < hold->count; i++)
		if (!waitid(P_PID, hold->items[i].tid, &info,
			    WEXITED | WNOHANG | WNOWAIT | __WALL) &&
		    info.si_pid && info.si_code != CLD_TRAPPED)
			waitpid(hold->items[i].tid, NULL, WNOHANG | __WALL);
}

static const struct hold *hold_in_progress;

static void reap_on_alarm(int signal __maybe_unused)
{
	int saved = errno;

	reap_dead(hold_in_progress);
	errno = saved;
}

/* Attaching waits for an exec, which waits for us to collect the threads that it killed. */
static long attach(const struct hold *hold, pid_t tid)
{
	struct itimerval often = { { 0, REAP_INTERVAL_US }, { 0, REAP_INTERVAL_US } };
	struct sigaction before;
	long result;

	hold_in_progress = hold;
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = reap_on_alarm }, &before);
	setitimer(ITIMER_REAL, &often, NULL);
	result = ptrace(PTRACE_SEIZE, tid, NULL, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);
	sigaction(SIGALRM, &before, NULL);
	return result;
}

static int seize(struct hold *hold, pid_t tid)
{
	char *tracer __free = NULL;
	int error;

	if (!attach(hold, tid)) {
		list_add(hold, (struct held_thread){ .tid = tid });
		ptrace(PTRACE_INTERRUPT, tid, NULL, NULL);
		return 0;
	}
	error = errno;
	tracer = process_status(tid, "TracerPid");
	if (!tracer || process_has_ended(tid))
		return 0;
	if (strcmp(tracer, "0") != 0)
		return fail(
			"thread %d is being traced by process %s\n  detach that first: " WAY_OUT,
			tid, tracer);
	return fail("cannot pause thread %d: %s\n  run perfgate as root (sudo): " WAY_OUT, tid,
		    strerror(error));
}

/* Has it stopped, or ended? */
static bool settle(struct held_thread *thread)
{
	int status;
	pid_t got = waitpid(thread->tid, &status, __WALL | WNOHANG);

	/* A main thread's end is not reported while the others live. */
	if (!got)
		return process_has_ended(thread->tid);
	if (got > 0 && WIFSTOPPED(status)) {
		thread->stopped = true;
		thread->signal = status >> 16 == PTRACE_EVENT_STOP ? 0 : WSTOPSIG(status);
		arch_hide_interruption(thread->tid);
	}
	return true;
}

/* It cannot stop before its child runs, nor start a thread before it stops. */
static bool waits_in_vfork(pid_t tid)
{
	char *path __free = xformat("/proc/%d/wchan", tid);
	FILE *file __fclose = fopen(path, "re");
	char function[64] = {};

	return file && fgets(function, sizeof(function), file) &&
	       (!strcmp(function, "kernel_clone") || strstr(function, "vfork"));
}

static void let_time_pass(const struct hold *hold)
{
	usleep(100);
	reap_dead(hold);
}

int hold_target(struct hold *hold, struct target *target)
{
	uint64_t deadline = monotonic_ns() + STOP_TIMEOUT_NS;
	size_t settled = 0;

	/* A thread may finish starting another before it stops. */
	for (;;) {
		struct ints tids __cleanup(ints_free) = {};
		bool vanished = false;

		target_refresh(target);
		target_list_threads(target, &tids);
		for (size_t i = 0; i < tids.count; i++) {
			size_t before = hold->count;

			if (is_held(hold, tids.items[i]))
				continue;
			if (seize(hold, tids.items[i]))
				return -1;
			/* It may have left a successor that the list missed. */
			vanished |= hold->count == before &&
				    !ints_contain(&target->pids, tids.items[i]) &&
				    !ints_contain(&target->tids, tids.items[i]);
		}
		if (settled == hold->count && (!vanished || monotonic_ns() > deadline))
			return 0;
		while (settled < hold->count) {
			if (settle(&hold->items[settled]) ||
			    waits_in_vfork(hold->items[settled].tid))
				settled++;
			else if (monotonic_ns() > deadline)
				return fail("thread %d is stuck in the kernel, and does not pause\n"
					    "  try again later: " WAY_OUT,
					    hold->items[settled].tid);
			else
				let_time_pass(hold);
		}
	}
}

static bool is_still_traced(pid_t tid)
{
	siginfo_t info;

	return !waitid(P_PID, tid, &info, WEXITED | WNOHANG | WNOWAIT | __WALL);
}

/* False while it has yet to stop, or has been killed and not yet collected. */
static bool let_go(struct held_thread *thread)
{
	if (!is_still_traced(thread->tid))
		return true;
	if (!thread->stopped)
		settle(thread);
	return thread->stopped && !ptrace(PTRACE_DETACH, thread->tid, NULL, (long)thread->signal);
}

void hold_release(struct hold *hold)
{
	uint64_t deadline = monotonic_ns() + RELEASE_TIMEOUT_NS;

	/* Any that is left after that goes free when perfgate exits. */
	while (hold->count && monotonic_ns() < deadline) {
		size_t left = 0;

		for (size_t i = 0; i < hold->count; i++)
			if (!let_go(&hold->items[i]))
				hold->items[left++] = hold->items[i];
		hold->count = left;
		if (left)
			let_time_pass(hold);
	}
	free(hold->items);
	*hold = (struct hold){};
}
