// SPDX-License-Identifier: GPL-2.0-only
/* The calling thread is the workload, and a second perfgate records it as it would any other. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "doctor/self_test.h"
#include "doctor/workload.h"
#include "gating/name.h"
#include "trigger/trial.h"
#include "util/diag.h"
#include "util/process.h"
#include "util/text.h"

#define LEAST_SAMPLES 20
/* A walk may be undecided now and then, in the code that asks the gate for its counts. */
#define MISSES_PER_HUNDRED 2
/* The two halves do equal work, yet a busy machine can sample them unevenly. */
#define MOST_UNEVENNESS 4
#define LOOK_US 20000

struct recorder {
	char *gate;
	/* Files in memory, so that no way of ending leaves any behind. */
	int data, messages;
	pid_t pid;
};

static void recorder_free(struct recorder *recorder)
{
	free(recorder->gate);
	close_fd(&recorder->data);
	close_fd(&recorder->messages);
}

static int recorder_start(struct recorder *recorder, const struct self_test *test)
{
	struct strings argv __cleanup(strings_free) = {};
	struct spawn_config config = { .detached = true };

	recorder->gate = xformat("self-test-%d", getpid());
	config.output = recorder->data = memfd_create("perf.data", MFD_CLOEXEC);
	config.errors = recorder->messages = memfd_create("messages", MFD_CLOEXEC);
	strings_add(&argv, TRIAL_FILE);
	strings_add(&argv, "record");
	strings_take(&argv, xformat("--%s=" TRIAL_FILE ":0x%" PRIxPTR, test->option,
				    workload_function_address()));
	strings_take(&argv, xformat("--name=%s", recorder->gate));
	strings_take(&argv, xformat("--tid=%d", gettid()));
	strings_add(&argv, "--sampling=per-task");
	strings_add(&argv, "--output=-");
	if (test->wanted_event)
		strings_take(&argv, xformat("--event=%s", test->wanted_event));
	if (test->wanted_engine)
		strings_take(&argv, xformat("--engine=%s", test->wanted_engine->name));
	recorder->pid =
		config.output < 0 || config.errors < 0 ? -1 : process_spawn(argv.items, &config);
	return recorder->pid < 0 ? fail("cannot run perfgate record: %s\n  see perfgate doctor",
					strerror(errno))
				 : 0;
}

static bool recorder_has_ended(const struct recorder *recorder)
{
	siginfo_t info = {};

	return waitid(P_PID, recorder->pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

/* The gate answers once perf's events are enabled. Returns its status, or NULL if it never does. */
static json_t *recorder_await(const struct recorder *recorder)
{
	struct strings unheard __cleanup(strings_free) = {};
	json_t *status = NULL;

	diag_divert(&unheard);
	while (!recorder_has_ended(recorder) &&
	       !(status = gate_name_request(recorder->gate, "status")))
		usleep(LOOK_US);
	diag_divert(NULL);
	return status;
}

/* Its messages are passed on only if it has failed, or if @failed says that the caller has. */
static int recorder_stop(const struct recorder *recorder, bool failed)
{
	char text[4096];
	int status = -1;
	ssize_t got;

	kill(recorder->pid, SIGTERM);
	waitpid(recorder->pid, &status, 0);
	if (!status && !failed)
		return 0;
	lseek(recorder->messages, 0, SEEK_SET);
	while ((got = read(recorder->messages, text, sizeof(text))) > 0)
		fwrite(text, 1, got, stderr);
	return fail("the self-test could not record its workload\n"
		    "  perfgate doctor says what works here");
}

/* perf prints "EVENT: ADDRESS" for each sample. */
static void take_sample(struct self_test *test, const char *line, uint64_t counts[NR_PLACES])
{
	const char *name = line + strspn(line, " "), *end = strstr(name, ": ");

	if (!end)
		return;
	test->event = test->event ?: xstrndup(name, end - name);
	counts[workload_place_of(strtoull(end + 1, NULL, 16))]++;
}

static int read_samples(struct self_test *test, const struct recorder *recorder)
{
	char *input __free = xformat("--input=/proc/%d/fd/%d", getpid(), recorder->data);
	char *perf __free = process_find_program("perf"), *line __free = NULL;
	char *const argv[] = { perf, "script", input, "--fields=event,ip", "-G", NULL };
	uint64_t counts[NR_PLACES] = {};
	int status = -1;
	size_t size;
	pid_t pid;
	FILE *script __fclose = perf ? process_open(argv, STDERR_FILENO, &pid) : NULL;

	while (script && getline(&line, &size, script) > 0)
		take_sample(test, line, counts);
	if (script)
		waitpid(pid, &status, 0);
	if (status)
		return fail("perf script cannot read the self-test's recording\n"
			    "  check that it can read one of perf record's");
	test->kept = counts[PLACE_INSIDE];
	test->leaked = counts[PLACE_OUTSIDE];
	return 0;
}

static const char *find_fault(const struct self_test *test)
{
	if (test->leaked)
		return "samples from outside the function passed the gate";
	if (test->missed * 100 > (test->kept + test->missed) * MISSES_PER_HUNDRED)
		return "the gate dropped samples from inside the function";
	if (test->dropped < LEAST_SAMPLES)
		return "the event took too few samples to judge by";
	if (test->kept * MOST_UNEVENNESS < test->dropped)
		return "samples from inside the function were neither kept nor dropped";
	return NULL;
}

int self_test_run(struct self_test *test)
{
	struct recorder recorder __cleanup(recorder_free) = { .data = -1, .messages = -1 };
	struct workload_drops drops = {};
	json_auto_t *status = NULL;

	if (recorder_start(&recorder, test))
		return -1;
	status = recorder_await(&recorder);
	if (recorder_stop(&recorder, !status || workload_run(recorder.gate, &drops)) ||
	    read_samples(test, &recorder))
		return -1;
	test->engine = xstrdup(json_string_value(json_object_get(status, "engine")) ?: "");
	test->event = test->event ?: xstrdup(test->wanted_event ?: "the default event");
	test->missed = drops.inside;
	test->dropped = drops.outside;
	test->fault = find_fault(test);
	return 0;
}

void self_test_free(struct self_test *test)
{
	free(test->event);
	free(test->engine);
}
