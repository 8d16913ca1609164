/* SPDX-License-Identifier: GPL-2.0-only */
/* Waiting for a child such as perf: for as long as it makes progress, and the user agrees. */
#ifndef PERFGATE_UTIL_CHILD_WAIT_H
#define PERFGATE_UTIL_CHILD_WAIT_H

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct wait_rules {
	/* Readable when a signal has come, or -1. */
	int signal_fd;
	/*
	 * Take the signals, and say whether one asks perfgate to end. If this is NULL there is no
	 * recording to lose: any signal ends the wait at once, in silence, and stays pending.
	 */
	bool (*take_signals)(struct wait_rules *rules);
	/* How long the child may make no progress. */
	unsigned int patience_s;
};

#define WAIT_RULES_DEFAULT                        \
	{                                         \
		.signal_fd = -1, .patience_s = 30 \
	}

struct child_wait {
	struct wait_rules *rules;
	pid_t pid;
	/* As in "waiting for NAME to TASK". */
	const char *name, *task;
	/* What to do if it had to be killed; NULL if that spoils the recording. */
	const char *way_out;
	/* The rest starts zeroed. */
	uint64_t began, next_look, progress, progressed_at;
	bool announced, signalled;
};

/*
 * Like poll(), but it may return with nothing ready. Returns 0, or -1 after telling the user why
 * the wait is over; the caller then kills the child.
 */
int child_wait_poll(struct child_wait *wait, struct pollfd *fds, size_t count);

/* Kill and reap it. One that is stuck in the kernel is left behind after a few seconds. */
void child_kill(pid_t pid);

#endif
