// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <unistd.h>

#include "record/witness.h"

/* The witness may have been stopped. A signal that comes twice is better than none. */
#define ANSWER_MS 2000

static _Noreturn void answer(const struct helper *witness)
{
	int signal;

	helper_send(witness, 0);
	while ((signal = helper_receive(witness, -1)) > 0) {
		sigset_t set;

		sigemptyset(&set);
		sigaddset(&set, signal);
		/* The kernel signals a group's youngest member first, so it is here by now. */
		helper_send(witness, sigtimedwait(&set, NULL, &(struct timespec){}) == signal);
	}
	_exit(0);
}

int witness_start(struct helper *witness)
{
	pid_t pid = helper_fork(witness, "gate-witness", &(struct ints){});

	if (!pid)
		answer(witness);
	/* Until it has spoken, it may still bear our name. */
	return pid < 0 ? -1 : helper_receive(witness, -1);
}

bool witness_got(const struct helper *witness, int signal)
{
	/* Drop the answers that came too late. */
	while (helper_receive(witness, 0) >= 0)
		;
	helper_send(witness, signal);
	return helper_receive(witness, ANSWER_MS) > 0;
}
