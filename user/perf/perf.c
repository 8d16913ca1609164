// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "perf/descriptors.h"
#include "perf/perf.h"
#include "util/diag.h"
#include "util/process.h"
#include "util/socket.h"
#include "util/text.h"

/* The most of perf's stderr that is buffered while we wait for an acknowledgement. */
#define MAX_UNRELAYED (1 << 20)

struct perf {
	/* 0 once it has been reaped. */
	pid_t pid;
	int pidfd;
	int control;
	int messages;
	/* A socket that perf never reads, so descriptors sent to it stay open until perf exits. */
	int parked_fds;
	bool piped;
	bool failed_to_start;
	/* Acknowledgements still to come for commands that were cancelled. */
	int acks_to_skip;
	/* What perf has written to its stderr and we have not yet relayed. */
	char *unrelayed;
	size_t unrelayed_length;
};

/* perf's ends of the three sockets in struct perf. */
struct channels {
	int control, messages, parked_fds;
};

static int make_channel(int *ours, int *theirs)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -1;
	*ours = ends[0];
	*theirs = ends[1];
	return 0;
}

static pid_t run_perf(const struct strings *argv, const struct channels *channels, int output)
{
	struct strings words __cleanup(strings_free) = {};
	int kept[] = { channels->control, channels->parked_fds };
	struct spawn_config config = {
		.output = output >= 0 ? output : STDOUT_FILENO,
		.errors = channels->messages,
		.kept_fds = { kept, ARRAY_SIZE(kept) },
		/* perfgate decides when perf stops, and perf finishes its file if perfgate dies. */
		.detached = true,
	};

	for (size_t i = 0; i < argv->count; i++)
		strings_add(&words, argv->items[i]);
	strings_add(&words, "--delay=-1");
	strings_take(&words, xformat("--control=fd:%d,%d", channels->control, channels->control));
	return process_spawn(words.items, &config);
}

static int spawn(struct perf *perf, const struct strings *argv, int output)
{
	struct channels channels = { -1, -1, -1 };
	pid_t pid = -1;

	if (!make_channel(&perf->control, &channels.control) &&
	    !make_channel(&perf->messages, &channels.messages) &&
	    !make_channel(&perf->parked_fds, &channels.parked_fds))
		pid = run_perf(argv, &channels, output);
	close_fd(&channels.control);
	close_fd(&channels.messages);
	close_fd(&channels.parked_fds);
	if (pid > 0) {
		perf->pid = pid;
		perf->pidfd = pidfd_open(pid, 0);
	}
	if (perf->pidfd < 0)
		return fail("cannot start perf: %s\n  check the limits on processes and open files",
			    strerror(errno));
	/* perf leaves its file unfinished if the control channel breaks. */
	return perf_park_fds(perf, &(struct ints){ &perf->control, 1 });
}

static void collect_messages(struct perf *perf)
{
	char chunk[4096];
	ssize_t got;

	while ((got = recv(perf->messages, chunk, sizeof(chunk), MSG_DONTWAIT)) > 0 &&
	       perf->unrelayed_length < MAX_UNRELAYED) {
		perf->unrelayed = xresize(perf->unrelayed, perf->unrelayed_length + got);
		memcpy(perf->unrelayed + perf->unrelayed_length, chunk, got);
		perf->unrelayed_length += got;
	}
	if (!got)
		close_fd(&perf->messages);
}

static void relay_line(const char *line, struct strings *finished_files)
{
	static const char suffix[] = " ]\n";
	const char *file = text_after(line, "[ perf record: Dump ");

	/* These only echo our own commands. */
	if (!strcmp(line, "Events disabled\n") || !strcmp(line, "Events enabled\n"))
		return;
	fputs(line, stderr);
	if (file && finished_files && strlen(file) > strlen(suffix)) {
		char *path __free = xstrndup(file, strlen(file) - strlen(suffix));

		strings_add(finished_files, path);
	}
}

void perf_relay(struct perf *perf, struct strings *finished_files)
{
	size_t done = 0;

	collect_messages(perf);
	while (done < perf->unrelayed_length) {
		char *start = perf->unrelayed + done, *line __free = NULL;
		char *end = memchr(start, '\n', perf->unrelayed_length - done);
		size_t length = end ? (size_t)(end + 1 - start) : perf->unrelayed_length - done;

		if (!end && perf->pid)
			break;
		line = xstrndup(start, length);
		/* Hide perf's totals: they include the samples that the sieve then drops. */
		if (!perf->piped || !text_after(line, "[ perf record: "))
			relay_line(line, finished_files);
		done += length;
	}
	perf->unrelayed_length -= done;
	if (done)
		memmove(perf->unrelayed, perf->unrelayed + done, perf->unrelayed_length);
}

/* Wait for its exit, and return its wait status. */
static int reap(struct perf *perf, struct strings *finished_files)
{
	struct pollfd fds[] = { { perf->pidfd, POLLIN, 0 }, { perf->messages, POLLIN, 0 } };
	int status = 0;

	while (!fds[0].revents) {
		fds[1].fd = perf->messages;
		poll(fds, ARRAY_SIZE(fds), -1);
		perf_relay(perf, finished_files);
	}
	waitpid(perf->pid, &status, 0);
	perf->pid = 0;
	perf_relay(perf, finished_files);
	return status;
}

void perf_send(struct perf *perf, const char *line)
{
	char *whole __free = xformat("%s\n", line);

	send(perf->control, whole, strlen(whole), MSG_NOSIGNAL);
}

int perf_answer_fd(const struct perf *perf)
{
	return perf->control;
}

bool perf_take_answer(struct perf *perf)
{
	char byte;

	/* The answer is "ack\n", and most versions add a NUL. */
	while (recv(perf->control, &byte, 1, MSG_DONTWAIT) == 1) {
		if (byte != '\n')
			continue;
		if (!perf->acks_to_skip)
			return true;
		perf->acks_to_skip--;
	}
	return false;
}

enum answer {
	ANSWER_ACK,
	ANSWER_NONE,
	ANSWER_CANCELLED,
};

static enum answer command(struct perf *perf, const char *line, int cancel_fd)
{
	perf_send(perf, line);
	for (;;) {
		struct pollfd fds[] = { { perf->control, POLLIN, 0 },
					{ perf->pidfd, POLLIN, 0 },
					{ cancel_fd, POLLIN, 0 },
					{ perf->messages, POLLIN, 0 } };

		poll(fds, ARRAY_SIZE(fds), -1);
		collect_messages(perf);
		if (fds[2].revents)
			return ANSWER_CANCELLED;
		if (perf_take_answer(perf))
			return ANSWER_ACK;
		if ((fds[0].revents & POLLHUP) || fds[1].revents)
			return ANSWER_NONE;
	}
}

static int report_early_end(struct perf *perf)
{
	reap(perf, NULL);
	return fail("perf ended before it began to record\n"
		    "  its message is above; mend the option or event that it names");
}

struct perf *perf_start(const struct strings *argv, int output)
{
	struct perf *perf = xzalloc(sizeof(*perf));

	*perf = (struct perf){ .pidfd = -1, .control = -1, .messages = -1, .parked_fds = -1 };
	perf->piped = output >= 0;
	if (!spawn(perf, argv, output))
		return perf;
	perf_free(perf);
	return NULL;
}

int perf_await_start(struct perf *perf, int cancel_fd)
{
	enum answer answer = command(perf, "ping", cancel_fd);

	perf->failed_to_start = answer == ANSWER_NONE;
	return answer == ANSWER_CANCELLED ? -1 : 0;
}

bool perf_failed_to_start(const struct perf *perf)
{
	return perf->failed_to_start;
}

int perf_check_start(struct perf *perf)
{
	return perf->failed_to_start ? report_early_end(perf) : 0;
}

void perf_free(struct perf *perf)
{
	if (!perf)
		return;
	if (perf->pid) {
		kill(perf->pid, SIGKILL);
		waitpid(perf->pid, NULL, 0);
	}
	close_fd(&perf->pidfd);
	close_fd(&perf->control);
	close_fd(&perf->messages);
	close_fd(&perf->parked_fds);
	free(perf->unrelayed);
	free(perf);
}

int perf_borrow_events(const struct perf *perf, struct ints *events)
{
	return descriptors_borrow_events(perf->pid, perf->pidfd, "perf", NULL, events);
}

int perf_park_fds(struct perf *perf, const struct ints *fds)
{
	if (!socket_park(perf->parked_fds, fds))
		return 0;
	return fail(
		"cannot hand the gate's %zu descriptors to perf: %s\n"
		"  raise the limit on open files (ulimit -Hn), or record with --sampling per-cpu",
		fds->count, strerror(errno));
}

int perf_enable(struct perf *perf)
{
	return command(perf, "enable", -1) == ANSWER_ACK ? 0 : report_early_end(perf);
}

bool perf_ping(struct perf *perf, int cancel_fd)
{
	enum answer answer = command(perf, "ping", cancel_fd);

	perf->acks_to_skip += answer == ANSWER_CANCELLED;
	return answer == ANSWER_ACK;
}

void perf_signal(const struct perf *perf, int signal)
{
	if (perf->pid)
		kill(perf->pid, signal);
}

pid_t perf_pid(const struct perf *perf)
{
	return perf->pid;
}

int perf_exit_fd(const struct perf *perf)
{
	return perf->pidfd;
}

int perf_message_fd(const struct perf *perf)
{
	return perf->messages;
}

int perf_stop(struct perf *perf, struct strings *finished_files)
{
	int status;

	if (!perf->pid)
		return -1;
	perf_send(perf, "stop");
	status = reap(perf, finished_files);
	/* On SIGINT and SIGTERM perf finishes its file, then raises the signal again. */
	if (!status ||
	    (WIFSIGNALED(status) && (WTERMSIG(status) == SIGINT || WTERMSIG(status) == SIGTERM)))
		return 0;
	if (WIFSIGNALED(status))
		return fail("perf was ended by SIG%s, and its file is unfinished\n  record again",
			    sigabbrev_np(WTERMSIG(status)) ?: "RT");
	return fail("perf failed with status %d, and its file may be unfinished\n"
		    "  its message is above; check the free space on the disk",
		    WEXITSTATUS(status));
}
