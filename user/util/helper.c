// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/helper.h"

/* ps and pkill -f read the command line, which is the memory of the arguments. */
static void take_name(const char *name)
{
	FILE *arguments __fclose = fopen("/proc/self/cmdline", "re");
	size_t size = 0;

	prctl(PR_SET_NAME, name);
	while (arguments && fgetc(arguments) != EOF)
		size++;
	memset(program_invocation_name, 0, size);
	snprintf(program_invocation_name, size, "%s", name);
}

void helper_close_all_but(int socket, const struct ints *kept)
{
	int highest = socket;

	for (size_t i = 0; i < kept->count; i++)
		if (kept->items[i] > highest)
			highest = kept->items[i];
	for (int fd = 0; fd < highest; fd++)
		if (fd != socket && !ints_contain(kept, fd))
			close(fd);
	close_range(highest + 1, ~0U, 0);
}

pid_t helper_fork(struct helper *helper, const char *name, const struct ints *kept)
{
	int ours __close = -1, theirs __close = -1, ends[2];
	sigset_t all;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return -1;
	ours = ends[0];
	theirs = ends[1];
	pid = fork();
	if (pid > 0)
		*helper = (struct helper){ pid, take_fd(&ours) };
	if (pid)
		return pid;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	close_fd(&ours);
	helper->socket = take_fd(&theirs);
	helper_close_all_but(helper->socket, kept);
	take_name(name);
	return 0;
}

void helper_send(const struct helper *helper, int value)
{
	send(helper->socket, &value, sizeof(value), MSG_NOSIGNAL | MSG_DONTWAIT);
}

int helper_receive(const struct helper *helper, int timeout_ms)
{
	int value;

	if (poll(&(struct pollfd){ helper->socket, POLLIN, 0 }, 1, timeout_ms) <= 0 ||
	    read(helper->socket, &value, sizeof(value)) != sizeof(value))
		return -1;
	return value;
}

void helper_end(struct helper *helper)
{
	if (!helper->pid)
		return;
	kill(helper->pid, SIGKILL);
	waitpid(helper->pid, NULL, 0);
	close_fd(&helper->socket);
	helper->pid = 0;
}
