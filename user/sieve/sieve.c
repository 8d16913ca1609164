// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sieve/worker.h"
#include "util/diag.h"

#define PIPE_SIZE (1 << 20)

struct sieve {
	/* 0 once it has been reaped. */
	pid_t pid;
	int orders, trouble, totals;
	const char *output;
	struct wait_rules *rules;
	/* We killed it, and the user has been told why. */
	bool given_up;
	/* The user has been told that it cannot finish the files. */
	bool failed;
	struct sieve_report *report;
};

/* It leaves the terminal's session, and closes the descriptors on which others wait for EOF. */
static _Noreturn void become_sieve(struct worker_setup setup, const struct ints *unwanted)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	setsid();
	prctl(PR_SET_NAME, "gate-sieve");
	signal(SIGXFSZ, SIG_IGN);
	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	for (size_t i = 0; i < unwanted->count; i++)
		close(unwanted->items[i]);
	worker_run(setup);
	_exit(0);
}

static bool fork_sieve(struct sieve *sieve, struct worker_setup setup, int *input)
{
	int data[2] = { -1, -1 }, orders[2] = { -1, -1 }, trouble[2] = { -1, -1 };
	pid_t pid = -1;

	sieve->totals = memfd_create("totals", MFD_CLOEXEC);
	setup.totals = sieve->totals;
	if (sieve->totals >= 0 && !pipe2(data, O_CLOEXEC) && !fcntl(data[0], F_SETFL, O_NONBLOCK) &&
	    !pipe2(trouble, O_CLOEXEC) &&
	    !socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, orders))
		pid = fork();
	setup.input = data[0];
	setup.orders = orders[1];
	setup.trouble = trouble[1];
	if (!pid)
		become_sieve(
			setup,
			&(struct ints){ (int[]){ data[1], orders[0], setup.config->listener }, 3 });
	sieve->pid = pid > 0 ? pid : 0;
	sieve->orders = orders[0];
	sieve->trouble = trouble[0];
	*input = data[1];
	close_fd(&setup.input);
	close_fd(&setup.orders);
	close_fd(&setup.trouble);
	if (pid > 0)
		fcntl(*input, F_SETPIPE_SZ, PIPE_SIZE);
	return pid > 0;
}

struct sieve *sieve_start(const struct sieve_config *config, struct gate *gate, int *input)
{
	struct worker_setup setup = { .config = config, .gate = gate, .survey = survey_open(gate) };
	struct sieve *sieve;

	if (!setup.survey)
		return NULL;
	sieve = xzalloc(sizeof(*sieve));
	*sieve = (struct sieve){ .orders = -1,
				 .trouble = -1,
				 .totals = -1,
				 .output = config->output,
				 .rules = config->rules };
	setup.report = mmap(NULL, sizeof(*setup.report), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	sieve->report = setup.report;
	if (setup.report == MAP_FAILED || !fork_sieve(sieve, setup, input)) {
		diag_note("cannot start the process that selects the slow windows' samples: %s\n"
			  "  check the limits on processes and open files",
			  strerror(errno));
		sieve_free(sieve);
		sieve = NULL;
	}
	survey_free(setup.survey);
	return sieve;
}

/* Returns false if it exits instead, or has to be killed. */
static bool await_answer(struct sieve *sieve, const char *task, const char *way_out)
{
	struct child_wait wait = { .rules = sieve->rules,
				   .pid = sieve->pid,
				   .name = "the sieve",
				   .task = task,
				   .way_out = way_out };
	struct pollfd answer = { sieve->orders, POLLIN, 0 };
	char byte;

	while (!child_wait_poll(&wait, &answer, 1))
		if (answer.revents)
			return read(sieve->orders, &byte, 1) == 1;
	child_kill(sieve->pid);
	sieve->pid = 0;
	sieve->given_up = true;
	return false;
}

static bool give_order(struct sieve *sieve, char order, const char *task)
{
	return sieve->pid && send(sieve->orders, &order, 1, MSG_NOSIGNAL) == 1 &&
	       await_answer(sieve, task, NULL);
}

static int report_trouble(const struct sieve *sieve, bool lives, const char *consequence)
{
	if (sieve->given_up)
		return -1;
	if (sieve->report->problem)
		return fail(
			"cannot read perf's output: %s\n  leave out the option or event that causes it",
			sieve->report->problem);
	if (sieve->report->error)
		return fail(
			"cannot write %s and its windows: %s\n  %smake room, or choose another place with -o",
			sieve->output, strerror(sieve->report->error), consequence);
	return lives ? 0
		     : fail("the process that selects the slow windows' samples was killed\n  %srecord again",
			    consequence);
}

int sieve_begin(struct sieve *sieve, uint64_t period_ns)
{
	sieve->report->period_ns = period_ns;
	return report_trouble(sieve, give_order(sieve, WORKER_BEGIN, "create the files"), "");
}

int sieve_trouble_fd(const struct sieve *sieve)
{
	return sieve->trouble;
}

struct sieve_report *sieve_report(const struct sieve *sieve)
{
	return sieve->report;
}

void sieve_stop(struct sieve *sieve)
{
	give_order(sieve, WORKER_STOP, "end the open windows");
}

int sieve_finish(struct sieve *sieve, uint64_t lost_samples)
{
	bool lives;

	sieve->report->lost_samples = lost_samples;
	lives = give_order(sieve, WORKER_FINISH, "finish the files");
	sieve->failed = report_trouble(sieve, lives, "what was kept until then can be read; ");
	return sieve->failed ? -1 : 0;
}

int sieve_conclude(struct sieve *sieve, const json_t *more)
{
	bool lives;
	int error;

	if (sieve->failed)
		return -1;
	json_dumpfd(more, sieve->totals, JSON_COMPACT);
	lives = give_order(sieve, WORKER_CONCLUDE, "write the totals");
	error = report_trouble(sieve, lives, "all but the totals can be read; ");
	if (lives)
		await_answer(
			sieve, "fill perf's build-id cache",
			"the recording is whole, but needs its binaries unchanged; -N leaves the cache alone");
	if (sieve->pid)
		waitpid(sieve->pid, NULL, 0);
	sieve->pid = 0;
	return error;
}

void sieve_free(struct sieve *sieve)
{
	if (!sieve)
		return;
	if (sieve->pid)
		child_kill(sieve->pid);
	close_fd(&sieve->orders);
	close_fd(&sieve->trouble);
	close_fd(&sieve->totals);
	if (sieve->report != MAP_FAILED)
		munmap(sieve->report, sizeof(*sieve->report));
	free(sieve);
}
