// SPDX-License-Identifier: GPL-2.0-only
/* A wait ends when the child makes no progress, and lasts while it makes some. */
#include <signal.h>
#include <unistd.h>

#include "tap.h"
#include "util/child_wait.h"
#include "util/diag.h"

/* Returns whether the wait lasted until the child's exit. */
static bool outlasts(void (*behave)(void), struct strings *messages)
{
	struct wait_rules rules = { .signal_fd = -1, .patience_s = 1 };
	struct child_wait wait = { .rules = &rules, .name = "it", .task = "end" };
	struct pollfd ended = { -1, POLLIN, 0 };
	int ends[2];

	if (!CHECK(!pipe(ends)))
		return false;
	wait.pid = fork();
	if (!wait.pid) {
		behave();
		_exit(0);
	}
	close(ends[1]);
	ended.fd = ends[0];
	diag_divert(messages);
	while (!ended.revents && !child_wait_poll(&wait, &ended, 1))
		;
	diag_divert(NULL);
	child_kill(wait.pid);
	close(ends[0]);
	return ended.revents;
}

static void spin(void)
{
	for (;;)
		getppid();
}

static void stop_then_work(void)
{
	raise(SIGSTOP);
	for (int i = 0; i < 130; i++)
		usleep(10000);
}

static void a_spinning_child_is_given_up(void)
{
	struct strings messages __cleanup(strings_free) = {};

	CHECK(!outlasts(spin, &messages));
	CHECK(messages.count == 1 && strstr(messages.items[0], "no progress"));
}

static void a_stopped_child_is_continued_and_waited_for(void)
{
	struct strings messages __cleanup(strings_free) = {};

	CHECK(outlasts(stop_then_work, &messages));
}

int main(void)
{
	RUN(a_spinning_child_is_given_up);
	RUN(a_stopped_child_is_continued_and_waited_for);
	return tap_done();
}
