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
#include "perfdata/output.h"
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
	/* It has said something of note since it started, or since its events were enabled. */
	bool has_complained;
	/* Commands, which it answers in order. */
	uint64_t sent, answered;
	char *program;
	const char *path;
	struct wait_rules *rules;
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

	/*
	 * perf leaves its file unfinished if the control channel breaks, so it holds our end too.
	 * That is parked first, as perf may be gone at once.
	 */
	if (!make_channel(&perf->control, &channels.control) &&
	    !make_channel(&perf->messages, &channels.messages) &&
	    !make_channel(&perf->parked_fds, &channels.parked_fds) &&
	    !socket_park(perf->parked_fds, &(struct ints){ &perf->control, 1 }))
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
	return 0;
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

static void relay_line(struct perf *perf, const char *line, struct strings *finished_files)
{
	static const char suffix[] = " ]\n";
	const char *file = text_after(line, "[ perf record: Dump ");

	/* These only echo our own commands. */
	if (!strcmp(line, "Events disabled\n") || !strcmp(line, "Events enabled\n"))
		return;
	fputs(line, stderr);
	perf->has_complained |= !text_after(line, "[ perf record: ");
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
			relay_line(perf, line, finished_files);
		done += length;
	}
	perf->unrelayed_length -= done;
	if (done)
		memmove(perf->unrelayed, perf->unrelayed + done, perf->unrelayed_length);
}

static struct child_wait wait_for(const struct perf *perf, const char *task)
{
	return (struct child_wait){
		.rules = perf->rules, .pid = perf->pid, .name = "perf", .task = task
	};
}

static void kill_perf(struct perf *perf)
{
	if (perf->pid) {
		/* It leads a process group, which holds the real perf if it is a wrapper. */
		kill(-perf->pid, SIGKILL);
		child_kill(perf->pid);
	}
	perf->pid = 0;
}

/* Wait for its exit. Returns its wait status, or -1 if it had to be killed. */
static int reap(struct perf *perf, const char *task, struct strings *finished_files)
{
	struct pollfd fds[] = { { perf->pidfd, POLLIN, 0 }, { perf->messages, POLLIN, 0 } };
	struct child_wait wait = wait_for(perf, task);
	int status = -1;

	while (!fds[0].revents && !child_wait_poll(&wait, fds, ARRAY_SIZE(fds))) {
		perf_relay(perf, finished_files);
		fds[1].fd = perf->messages;
	}
	if (waitpid(perf->pid, &status, WNOHANG) > 0)
		perf->pid = 0;
	kill_perf(perf);
	perf_relay(perf, finished_files);
	return status;
}

uint64_t perf_send(struct perf *perf, const char *line)
{
	char *whole __free = xformat("%s\n", line);

	/* There is always room, as no caller sends on while it lacks an answer. */
	send(perf->control, whole, strlen(whole), MSG_NOSIGNAL | MSG_DONTWAIT);
	return ++perf->sent;
}

int perf_answer_fd(const struct perf *perf)
{
	return perf->answered < perf->sent ? perf->control : -1;
}

void perf_take_answers(struct perf *perf)
{
	char byte;

	/* The answer is "ack\n", and most versions add a NUL. */
	while (recv(perf->control, &byte, 1, MSG_DONTWAIT) == 1)
		perf->answered += byte == '\n';
}

bool perf_has_answered(const struct perf *perf, uint64_t command)
{
	return perf->answered >= command;
}

enum answer {
	ANSWER_ACK,
	ANSWER_ENDED,
	ANSWER_KILLED,
};

static enum answer command(struct perf *perf, const char *line, const char *task)
{
	struct child_wait wait = wait_for(perf, task);
	uint64_t number = perf_send(perf, line);

	for (;;) {
		struct pollfd fds[] = { { perf->control, POLLIN, 0 },
					{ perf->pidfd, POLLIN, 0 },
					{ perf->messages, POLLIN, 0 } };

		if (child_wait_poll(&wait, fds, ARRAY_SIZE(fds))) {
			kill_perf(perf);
			perf_relay(perf, NULL);
			return ANSWER_KILLED;
		}
		collect_messages(perf);
		perf_take_answers(perf);
		if (perf_has_answered(perf, number))
			return ANSWER_ACK;
		if ((fds[0].revents & POLLHUP) || fds[1].revents)
			return ANSWER_ENDED;
	}
}

/* @event is what happened, and @way_out what to do about a message of perf's. */
static int report_failure(const struct perf *perf, int status, const char *event,
			  const char *way_out)
{
	int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

	if (signal == SIGXFSZ)
		return fail("%s: its file reached the size limit\n  raise that (ulimit -f)", event);
	if (signal)
		return fail("%s: it was ended by SIG%s\n  record again", event,
			    sigabbrev_np(signal) ?: "RT");
	if (!perf->piped && output_disk_is_full(perf->path))
		return fail(
			"%s: the disk that holds %s is full\n  make room, or choose another place with -o",
			event, perf->path);
	if (perf->has_complained)
		return fail("%s, with status %d\n  its message is above; %s", event,
			    WEXITSTATUS(status), way_out);
	return fail("%s, with status %d and no message\n"
		    "  check that its output can be written; -v in place of any -q may tell more",
		    event, WEXITSTATUS(status));
}

static int refuse_wrapper(const struct perf *perf)
{
	return fail(
		"%s is a wrapper that runs perf as its child, whose events perfgate cannot take\n"
		"  have it start perf with 'exec', or put the real perf first on the PATH",
		perf->program);
}

static int report_early_end(struct perf *perf)
{
	pid_t group = perf->pid;
	int status = reap(perf, "exit", NULL);

	/* It left the real perf running in the background. */
	if (!status && group && !kill(-group, SIGKILL))
		return refuse_wrapper(perf);
	return status < 0 ? -1
			  : report_failure(perf, status, "perf ended before it began to record",
					   "mend the option or event that it names");
}

struct perf *perf_start(const struct strings *argv, const char *path, int output,
			struct wait_rules *rules)
{
	struct perf *perf = xzalloc(sizeof(*perf));

	*perf = (struct perf){ .pidfd = -1, .control = -1, .messages = -1, .parked_fds = -1 };
	perf->piped = output >= 0;
	perf->program = xstrdup(argv->items[0]);
	perf->path = path;
	perf->rules = rules;
	if (!spawn(perf, argv, output))
		return perf;
	perf_free(perf);
	return NULL;
}

int perf_await_start(struct perf *perf)
{
	enum answer answer = command(perf, "ping", "start");

	perf->failed_to_start = answer == ANSWER_ENDED;
	return answer == ANSWER_KILLED ? -1 : 0;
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
	kill_perf(perf);
	close_fd(&perf->pidfd);
	close_fd(&perf->control);
	close_fd(&perf->messages);
	close_fd(&perf->parked_fds);
	free(perf->program);
	free(perf->unrelayed);
	free(perf);
}

int perf_borrow_events(const struct perf *perf, struct ints *events)
{
	if (descriptors_borrow_events(perf->pid, perf->pidfd, "perf", NULL, events))
		return -1;
	/* A perf that answers has opened its events, so it was another process that answered. */
	if (!events->count && !process_is_exiting(perf->pid))
		return refuse_wrapper(perf);
	return 0;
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
	enum answer answer = command(perf, "enable", "enable its events");

	if (answer != ANSWER_ACK)
		return answer == ANSWER_ENDED ? report_early_end(perf) : -1;
	/* Its warnings at the start explain no later failure. */
	perf_relay(perf, NULL);
	perf->has_complained = false;
	return 0;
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
	status = reap(perf, "finish its file", finished_files);
	if (status < 0)
		return -1;
	/* On SIGINT and SIGTERM perf finishes its file, then raises the signal again. */
	if (!status ||
	    (WIFSIGNALED(status) && (WTERMSIG(status) == SIGINT || WTERMSIG(status) == SIGTERM)))
		return 0;
	return report_failure(perf, status, "perf did not finish its file",
			      "mend that, and record again");
}
