// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/signals.h"
#include "util/diag.h"

int signals_catch(struct signals *signals)
{
	static const int caught[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2 };
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		sigaddset(&set, caught[i]);
	/* Under nohup, the recording goes on. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler == SIG_IGN)
		sigdelset(&set, SIGHUP);
	signals->fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals->fd < 0)
		return fail("cannot catch signals: %s\n  perfgate needs CONFIG_SIGNALFD",
			    strerror(errno));
	sigaddset(&set, SIGPIPE);
	sigprocmask(SIG_BLOCK, &set, &signals->mask);
	/* If we inherited SIGCHLD as ignored, our children's statuses would be lost. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &signals->on_child);
	return 0;
}

void signals_restore(const struct signals *signals)
{
	sigaction(SIGCHLD, &signals->on_child, NULL);
	sigprocmask(SIG_SETMASK, &signals->mask, NULL);
}

bool signals_next(const struct signals *signals, struct signalfd_siginfo *signal)
{
	return read(signals->fd, signal, sizeof(*signal)) == sizeof(*signal);
}

int signals_mimic(int wait_status)
{
	int fatal = WTERMSIG(wait_status);
	sigset_t set;

	if (!WIFSIGNALED(wait_status))
		return WEXITSTATUS(wait_status);
	/* Our core dump would only overwrite the command's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(fatal, SIG_DFL);
	sigemptyset(&set);
	sigaddset(&set, fatal);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	raise(fatal);
	return 128 + fatal;
}
