/* SPDX-License-Identifier: GPL-2.0-only */
/* A small forked process that serves perfgate over a socket. */
#ifndef PERFGATE_UTIL_HELPER_H
#define PERFGATE_UTIL_HELPER_H

#include <sys/types.h>

#include "util/list.h"

/* A zeroed one is not running. */
struct helper {
	pid_t pid;
	/* Each side's end. The helper is to exit when it finds the other closed. */
	int socket;
};

/*
 * Returns as fork() does. The child is called @name, so that what is aimed at perfgate by its name
 * misses it. It blocks all signals, and has no descriptors but its socket and @kept.
 */
pid_t helper_fork(struct helper *helper, const char *name, const struct ints *kept);
/* The closing that helper_fork() does, for a process that is forked otherwise. */
void helper_close_all_but(int socket, const struct ints *kept);
/* For either side. */
void helper_send(const struct helper *helper, int value);
/* The other side's next value; or -1 if it has gone, or @timeout_ms has passed. */
int helper_receive(const struct helper *helper, int timeout_ms);
/* Kill it, and wait for it. */
void helper_end(struct helper *helper);

#endif
