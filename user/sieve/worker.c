// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "sieve/backlog.h"
#include "sieve/files.h"
#include "sieve/worker.h"
#include "util/deadline.h"
#include "util/process.h"

#define TICK_MS 50
#define READ_SIZE (256 << 10)
/* Judge the backlog at once after this much input, so that fast windows' samples never reach the disk. */
#define TICK_BYTES (BACKLOG_BYTES / 8)
/* Beyond this many, windows are written without waiting for perf to send their last records. */
#define MAX_LIVE_WINDOWS (100000 + MAX_KEYED_WINDOWS)

struct worker {
	struct worker_setup setup;
	struct stream stream;
	struct timeline timeline;
	struct backlog backlog;
	struct sieve_files files;
	struct durations durations;
	/* The last order obeyed. */
	int stage;
	/* The socket of the orders once the last has come, or -1. perfgate sees it close at our exit. */
	int last_answer;
	uint64_t stop_time;
	size_t read_since_tick;
};

static void take_record(void *context, const char *record, struct record_facts facts)
{
	struct worker *worker = context;

	worker->setup.report->throttles += facts.kind == KIND_THROTTLE;
	if (facts.kind == KIND_CONTEXT && worker->setup.config->build_ids->listed)
		files_note_binaries(&worker->files, record, facts.size);
	backlog_add(&worker->backlog, record, facts);
}

/* Returns whether there may be more to read at once. */
static bool read_input(struct worker *worker)
{
	struct sieve_report *report = worker->setup.report;
	struct bytes *input = &worker->stream.input;
	ssize_t got = read(worker->setup.input, bytes_reserve(input, READ_SIZE), READ_SIZE);

	if (!got)
		close_fd(&worker->setup.input);
	if (got <= 0)
		return false;
	worker->read_since_tick += got;
	/* After a failure, read on only so that perf can end. */
	if (!report->error && !report->problem) {
		input->size += got;
		report->problem = stream_parse(&worker->stream, take_record, worker);
	}
	return true;
}

static void drain_input(struct worker *worker)
{
	/* More than a pipe holds. */
	for (int reads = 0; reads < 16 && read_input(worker); reads++)
		;
}

static bool survey(struct worker *worker)
{
	uint64_t time = survey_take(worker->setup.survey, timeline_add, &worker->timeline);

	timeline_settle(&worker->timeline, time);
	worker->setup.report->lost_windows = gate_count(worker->setup.gate, COUNT_RECORDS_LOST);
	if (time)
		__atomic_store_n(&worker->setup.report->surveyed, time, __ATOMIC_RELEASE);
	return time;
}

static void tick(struct worker *worker)
{
	struct sieve_report *report = worker->setup.report;
	uint64_t complete = __atomic_load_n(&report->sent_before, __ATOMIC_ACQUIRE);

	drain_input(worker);
	worker->read_since_tick = 0;
	if (!worker->stage)
		return;
	if (worker->stage < WORKER_STOP)
		survey(worker);
	else if (worker->setup.input < 0)
		complete = UINT64_MAX;
	backlog_sift(&worker->backlog, &worker->timeline, files_add_record, &worker->files);
	if (worker->timeline.windows.count > MAX_LIVE_WINDOWS && worker->stage < WORKER_STOP) {
		complete = worker->timeline.known_until;
		worker->timeline.forgotten_until = complete;
	}
	/* Records that wait behind an earlier one are counted, but not yet written. */
	timeline_retire(&worker->timeline, MIN(complete, worker->backlog.first_unwritten),
			files_add_window, &worker->files);
	files_flush(&worker->files);
	report->lost_records = worker->stream.lost_records;
	report->discarded_samples = worker->backlog.discarded;
	report->unheld_samples = worker->backlog.given_up;
	report->spilled_bytes = worker->backlog.ever_spilled;
	if (report->error || report->problem)
		close_fd(&worker->setup.trouble);
}

/* A file with no name, so that nothing is left of it however the worker ends. */
static int open_spill(const char *output)
{
	char *path __free = xstrdup(output);
	int fd = open(dirname(path), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);

	/* Network file systems have no such files. */
	return fd >= 0 ? fd : open("/var/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
}

static void begin(struct worker *worker)
{
	drain_input(worker);
	if (worker->setup.report->problem)
		return;
	survey(worker);
	worker->backlog.spill = open_spill(worker->setup.config->output);
	files_create(&worker->files, worker->setup.config, worker->timeline.known_until);
	worker->stage = WORKER_BEGIN;
	tick(worker);
}

static uint64_t median_of(const struct durations *durations)
{
	uint64_t all = 0, below = 0;
	int bucket = 0;

	for (int i = 0; i < NR_BUCKETS; i++)
		all += durations->buckets[i];
	while (2 * (below += durations->buckets[bucket]) < all)
		bucket++;
	return bucket_start(bucket);
}

static void stop(struct worker *worker)
{
	if (worker->stage != WORKER_BEGIN)
		return;
	for (int tries = 0; tries < 100 && !survey(worker); tries++)
		poll(NULL, 0, 1);
	survey_durations(worker->setup.survey, &worker->durations);
	worker->stop_time = worker->timeline.known_until;
	timeline_stop(&worker->timeline, &worker->durations);
	worker->setup.report->median_ns = median_of(&worker->durations);
	worker->stage = WORKER_STOP;
}

static void obey(struct worker *worker)
{
	char order = 0;

	if (read(worker->setup.orders, &order, 1) != 1)
		close_fd(&worker->setup.orders);
	if (order == WORKER_BEGIN)
		begin(worker);
	else
		stop(worker);
	if (order == WORKER_FINISH) {
		/* A perf that is stuck in the kernel, or a child of its, may hold the pipe open for ever. */
		drain_input(worker);
		close_fd(&worker->setup.input);
		tick(worker);
	}
	/* The last order is answered once the totals are written. */
	if (order == WORKER_CONCLUDE)
		worker->last_answer = take_fd(&worker->setup.orders);
	else
		send(worker->setup.orders, "", 1, MSG_NOSIGNAL);
}

static void add_totals(struct worker *worker)
{
	json_auto_t *more = NULL;

	/* It is empty if perfgate was killed. */
	lseek(worker->setup.totals, 0, SEEK_SET);
	more = json_loadfd(worker->setup.totals, 0, NULL);
	files_add_totals(&worker->files, &worker->durations, worker->stop_time, more);
}

/* A slow disk must not keep the probes or the output's lock, which were inherited. */
static void close_all_but_files(const struct worker *worker)
{
	struct ints fds __cleanup(ints_free) = {};

	process_list(getpid(), "fd", &fds);
	for (size_t i = 0; i < fds.count; i++) {
		int fd = fds.items[i];

		if (fd > STDERR_FILENO && fd != worker->last_answer &&
		    fd != worker->files.data.fd && fd != worker->files.windows_fd)
			close(fd);
	}
}

void worker_run(struct worker_setup setup)
{
	struct worker *worker __free = xzalloc(sizeof(*worker));
	uint64_t last_tick = 0;

	worker->setup = setup;
	worker->last_answer = -1;
	worker->timeline = (struct timeline){ .slower_than = setup.config->slower_than_ns,
					      .scope_all = setup.config->scope_all,
					      .stream = &worker->stream };
	worker->backlog = (struct backlog){ .spill = -1, .most_bytes = BACKLOG_BYTES };
	worker->files = (struct sieve_files){
		.data.fd = -1, .windows_fd = -1, .stream = &worker->stream, .report = setup.report
	};
	while (worker->setup.input >= 0 || worker->setup.orders >= 0) {
		struct pollfd fds[] = { { worker->setup.input, POLLIN, 0 },
					{ worker->setup.orders, POLLIN, 0 } };

		poll(fds, ARRAY_SIZE(fds), TICK_MS);
		if (fds[0].revents)
			read_input(worker);
		if (fds[1].revents)
			obey(worker);
		if (worker->read_since_tick > TICK_BYTES ||
		    monotonic_ns() - last_tick >= TICK_MS * NS_PER_MS) {
			last_tick = monotonic_ns();
			tick(worker);
		}
	}
	tick(worker);
	if (worker->stage)
		add_totals(worker);
	backlog_free(&worker->backlog);
	timeline_free(&worker->timeline);
	send(worker->last_answer, "", 1, MSG_NOSIGNAL);
	if (worker->stage && setup.config->build_ids->cached) {
		close_all_but_files(worker);
		files_cache_binaries(&worker->files, setup.config->build_ids);
	}
	files_free(&worker->files);
	stream_free(&worker->stream);
}
