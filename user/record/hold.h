/* SPDX-License-Identifier: GPL-2.0-only */
/* Holding a running target still, so that it starts no thread between perf's open and our bind. */
#ifndef PERFGATE_RECORD_HOLD_H
#define PERFGATE_RECORD_HOLD_H

#include "util/target.h"

struct held_thread {
	pid_t tid;
	bool stopped;
	/* The signal that it was about to take, or 0. */
	int signal;
};

struct hold {
	struct held_thread *items;
	size_t count;
};

/* On failure the user has been told why, and hold_release() is still needed. */
int hold_target(struct hold *hold, struct target *target);
void hold_release(struct hold *hold);

#endif
