/* SPDX-License-Identifier: GPL-2.0-only */
/* Signals are read from a signalfd, so that none can end perfgate before it has cleaned up. */
#ifndef PERFGATE_UTIL_SIGNALS_H
#define PERFGATE_UTIL_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <sys/signalfd.h>

struct signals {
	int fd;
	/* The state that perfgate inherited, to be restored for the recorded command. */
	sigset_t mask;
	struct sigaction on_child;
};

int signals_catch(struct signals *signals);
void signals_restore(const struct signals *signals);
/* Take a pending signal, if there is one. */
bool signals_next(const struct signals *signals, struct signalfd_siginfo *signal);

/* End as a process with this wait status did, so that a shell sees no difference. */
int signals_mimic(int wait_status);

#endif
