// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "sieve/backlog.h"
#include "sieve/files.h"
#include "sieve/sift.h"
#include "util/deadline.h"

#define TICK_MS 50
#define READ_SIZE (256 << 10)
/* Sift at once after this much input, so that fast windows' samples never reach the disk. */
#define TICK_BYTES (BACKLOG_BYTES / 8)
/* Beyond this many, windows are written without waiting for perf to send their last records. */
#define MAX_LIVE_WINDOWS 100000

struct sift {
	struct sift_setup setup;
	struct stream stream;
	struct timeline timeline;
	struct backlog backlog;
	struct sieve_files files;
	struct durations durations;
	/* The last order obeyed. */
	int stage;
	uint64_t stop_time;
	size_t read_since_tick;
};

static void take_record(void *context, const char *record, struct record_facts facts)
{
	struct sift *sift = context;

	sift->setup.report->throttles += facts.kind == KIND_THROTTLE;
	if (facts.kind == KIND_CONTEXT)
		build_ids_note(&sift->files.build_ids, record, facts.size);
	backlog_add(&sift->backlog, record, facts);
}

/* Returns whether there may be more to read at once. */
static bool read_input(struct sift *sift)
{
	struct sieve_report *report = sift->setup.report;
	struct bytes *input = &sift->stream.input;
	ssize_t got = read(sift->setup.input, bytes_reserve(input, READ_SIZE), READ_SIZE);

	if (!got)
		close_fd(&sift->setup.input);
	if (got <= 0)
		return false;
	sift->read_since_tick += got;
	/* After a failure, read on only so that perf can end. */
	if (!report->error && !report->problem) {
		input->size += got;
		report->problem = stream_parse(&sift->stream, take_record, sift);
	}
	return true;
}

static void drain_input(struct sift *sift)
{
	/* More than a pipe holds. */
	for (int reads = 0; reads < 16 && read_input(sift); reads++)
		;
}

static bool survey(struct sift *sift)
{
	uint64_t time = survey_take(sift->setup.survey, timeline_add, &sift->timeline);

	timeline_settle(&sift->timeline, time);
	sift->setup.report->lost_windows = gate_count(sift->setup.gate, COUNT_RECORDS_LOST);
	if (time)
		__atomic_store_n(&sift->setup.report->surveyed, time, __ATOMIC_RELEASE);
	return time;
}

static void tick(struct sift *sift)
{
	struct sieve_report *report = sift->setup.report;
	uint64_t complete = __atomic_load_n(&report->sent_before, __ATOMIC_ACQUIRE);

	drain_input(sift);
	sift->read_since_tick = 0;
	if (!sift->stage)
		return;
	if (sift->stage < SIFT_STOP)
		survey(sift);
	else if (sift->setup.input < 0)
		complete = UINT64_MAX;
	backlog_sift(&sift->backlog, &sift->timeline, files_add_record, &sift->files);
	if (sift->timeline.windows.count > MAX_LIVE_WINDOWS && sift->stage < SIFT_STOP) {
		complete = sift->timeline.known_until;
		sift->timeline.forgotten_until = complete;
	}
	/* Records that wait behind an earlier one are counted, but not yet written. */
	timeline_retire(&sift->timeline, MIN(complete, sift->backlog.first_unwritten),
			files_add_window, &sift->files);
	files_flush(&sift->files);
	report->lost_records = sift->stream.lost_records;
	report->discarded_samples = sift->backlog.discarded;
	report->unheld_samples = sift->backlog.given_up;
	report->spilled_bytes = sift->backlog.ever_spilled;
	if (report->error || report->problem)
		close_fd(&sift->setup.trouble);
}

static int open_spill(const char *output)
{
	char *path __free = xformat("%s.held-XXXXXX", output);
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	return fd;
}

static void begin(struct sift *sift)
{
	drain_input(sift);
	if (sift->setup.report->problem)
		return;
	survey(sift);
	sift->backlog.spill = open_spill(sift->setup.config->output);
	files_create(&sift->files, sift->setup.config, &sift->stream, sift->timeline.known_until);
	sift->stage = SIFT_BEGIN;
	tick(sift);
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

static void stop(struct sift *sift)
{
	if (sift->stage != SIFT_BEGIN)
		return;
	for (int tries = 0; tries < 100 && !survey(sift); tries++)
		poll(NULL, 0, 1);
	survey_durations(sift->setup.survey, &sift->durations);
	sift->stop_time = sift->timeline.known_until;
	timeline_stop(&sift->timeline, &sift->durations);
	sift->setup.report->median_ns = median_of(&sift->durations);
	sift->stage = SIFT_STOP;
}

static void obey(struct sift *sift)
{
	char order = SIFT_FINISH;

	if (read(sift->setup.orders, &order, 1) != 1 || order == SIFT_FINISH)
		close_fd(&sift->setup.orders);
	if (order == SIFT_BEGIN)
		begin(sift);
	else
		stop(sift);
	send(sift->setup.orders, "", 1, MSG_NOSIGNAL);
}

void sift_run(struct sift_setup setup)
{
	struct sift *sift __free = xzalloc(sizeof(*sift));
	uint64_t last_tick = 0;

	sift->setup = setup;
	sift->timeline = (struct timeline){ .slower_than = setup.config->slower_than_ns,
					    .scope_all = setup.config->scope_all };
	sift->backlog = (struct backlog){ .spill = -1, .most_bytes = BACKLOG_BYTES };
	sift->files =
		(struct sieve_files){ .data.fd = -1, .windows_fd = -1, .report = setup.report };
	while (sift->setup.input >= 0 || sift->setup.orders >= 0) {
		struct pollfd fds[] = { { sift->setup.input, POLLIN, 0 },
					{ sift->setup.orders, POLLIN, 0 } };

		poll(fds, ARRAY_SIZE(fds), TICK_MS);
		if (fds[0].revents)
			read_input(sift);
		if (fds[1].revents)
			obey(sift);
		if (sift->read_since_tick > TICK_BYTES ||
		    monotonic_ns() - last_tick >= TICK_MS * NS_PER_MS) {
			last_tick = monotonic_ns();
			tick(sift);
		}
	}
	tick(sift);
	if (sift->stage)
		files_add_totals(&sift->files, &sift->durations, sift->stop_time);
	files_free(&sift->files);
	backlog_free(&sift->backlog);
	timeline_free(&sift->timeline);
	stream_free(&sift->stream);
}
