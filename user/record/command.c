// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/command.h"
#include "record/witness.h"
#include "util/diag.h"
#include "util/process.h"
#include "util/socket.h"

/* Clear of the numbers that programs and shells choose for themselves. */
#define LOWEST_WORD_FD 200

static int report_cannot_run(const char *name, int error)
{
	diag_note(
		"cannot run '%s': %s\n  %s", name, strerror(error),
		error == ENOENT
			? "check its name and any #! line; a program in this directory needs ./"
			: "check that it is a program, and that its user may reach and execute it");
	return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

int command_find(const char *name, char **path)
{
	*path = process_find_program(name);
	return *path ? 0 : report_cannot_run(name, errno);
}

static void announce_word(int word, uint64_t token)
{
	int moved = fcntl(word, F_DUPFD, LOWEST_WORD_FD);
	char *text __free = xformat("%d:%" PRIu64, moved < 0 ? word : moved, token);

	if (moved >= 0)
		close(word);
	setenv("PERFGATE_APP", text, true);
}

static _Noreturn void await_release(int channel, char *const *argv, const struct user *user,
				    const struct signals *signals)
{
	uint64_t token;
	int word;

	if (!socket_receive(channel, &token, &word)) {
		int error;

		if (word >= 0)
			announce_word(word, token);
		signals_restore(signals);
		if (!user->name || !user_become(user))
			execvp(argv[0], argv);
		error = errno;
		send(channel, &error, sizeof(error), MSG_NOSIGNAL);
	}
	_exit(EXIT_FAILED);
}

int command_fork(struct command *command, char *const *argv, const struct user *user,
		 const struct signals *signals)
{
	int ends[2] = { -1, -1 };
	pid_t pid = -1;

	if (!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		pid = fork();
	if (!pid) {
		close(ends[0]);
		await_release(ends[1], argv, user, signals);
	}
	close_fd(&ends[1]);
	command->channel = ends[0];
	command->name = argv[0];
	if (pid > 0) {
		command->pid = pid;
		command->pidfd = pidfd_open(pid, 0);
	}
	if (command->pidfd >= 0 && !witness_start(&command->witness))
		return 0;
	diag_note("cannot start '%s': %s\n  check the limits on processes and open files", argv[0],
		  strerror(errno));
	return EXIT_FAILED;
}

int command_release(struct command *command, int word, uint64_t token)
{
	int error;

	if (!command->pid)
		return 0;
	if (socket_send(command->channel, token, &(struct ints){ &word, word >= 0 }) &&
	    errno != EPIPE)
		return report_cannot_run(command->name, errno);
	/* A successful exec closes the channel. */
	if (read(command->channel, &error, sizeof(error)) == sizeof(error))
		return report_cannot_run(command->name, error);
	close_fd(&command->channel);
	return 0;
}

void command_forward(const struct command *command, const struct signalfd_siginfo *signal)
{
	/* The terminal signals the whole group, except that a hang-up may reach only its leader. */
	bool from_terminal = signal->ssi_code == SI_KERNEL &&
			     !(signal->ssi_signo == SIGHUP && getsid(0) == getpid());
	bool to_group = command->pid && witness_got(&command->witness, (int)signal->ssi_signo);

	if (command->pid && !from_terminal && !(to_group && getpgid(command->pid) == getpgrp()))
		kill(command->pid, (int)signal->ssi_signo);
}

int command_wait(struct command *command, const struct signals *signals)
{
	struct pollfd fds[] = { { command->pidfd, POLLIN, 0 }, { signals->fd, POLLIN, 0 } };
	struct signalfd_siginfo signal;
	int status = 0;

	if (!command->pid)
		return 0;
	while (!fds[0].revents) {
		poll(fds, ARRAY_SIZE(fds), -1);
		while (signals_next(signals, &signal))
			command_forward(command, &signal);
	}
	waitpid(command->pid, &status, 0);
	command->pid = 0;
	return status;
}

void command_free(struct command *command)
{
	if (command->pid && command->channel >= 0) {
		kill(command->pid, SIGKILL);
		waitpid(command->pid, NULL, 0);
	}
	close_fd(&command->channel);
	close_fd(&command->pidfd);
	helper_end(&command->witness);
}
