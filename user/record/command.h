/* SPDX-License-Identifier: GPL-2.0-only */
/* The user's command: our child, held before its exec until the recording has begun. */
#ifndef PERFGATE_RECORD_COMMAND_H
#define PERFGATE_RECORD_COMMAND_H

#include <stdint.h>
#include <sys/types.h>

#include "record/user.h"
#include "util/helper.h"
#include "util/signals.h"

struct command {
	/* 0 if there is none, or it has been reaped. */
	pid_t pid;
	int pidfd;
	/* Carries the signal to start, and the errno of a failed exec. */
	int channel;
	const char *name;
	struct helper witness;
};

/* Those that return a status give 0, or perfgate's exit status after telling the user why. */

/* Find the file that @name would run. *@path is to be freed. */
int command_find(const char *name, char **path);
int command_fork(struct command *command, char *const *argv, const struct user *user,
		 const struct signals *signals);
/* Unless @word is -1, the command inherits that map, and learns of it as perfgate.h expects. */
int command_release(struct command *command, int word, uint64_t token);

/* Wait for it, passing signals on, and return its wait status. */
int command_wait(struct command *command, const struct signals *signals);
/* Send it a signal that was sent to us, unless it was sent to the command too. */
void command_forward(const struct command *command, const struct signalfd_siginfo *signal);
/* A command that was never released does not run. */
void command_free(struct command *command);

#endif
