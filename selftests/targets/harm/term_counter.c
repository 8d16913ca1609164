// SPDX-License-Identifier: GPL-2.0-only
/* Prints its id, then the sender of each SIGTERM, until SIGUSR1. "alone" leaves the process group. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, __attribute__((unused)) char **argv)
{
	siginfo_t signal;
	sigset_t set;

	if (argc > 1)
		setpgid(0, 0);
	sigemptyset(&set);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGUSR1);
	sigprocmask(SIG_BLOCK, &set, NULL);
	setlinebuf(stdout);
	printf("ready %d\n", getpid());
	while (sigwaitinfo(&set, &signal) != SIGUSR1)
		printf("from %d\n", signal.si_pid);
	/* The lower number is taken first, though it was sent last. */
	if (sigtimedwait(&set, &signal, &(struct timespec){}) == SIGTERM)
		printf("from %d\n", signal.si_pid);
	return 0;
}
