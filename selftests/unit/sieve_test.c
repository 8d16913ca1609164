// SPDX-License-Identifier: GPL-2.0-only
/* The sieve's parts against a model, on seeded windows and samples that arrive late and out of order. */
#include <sys/mman.h>
#include <unistd.h>

#include "sieve/backlog.h"
#include "tap.h"

#define THREADS 4
#define WINDOWS 400
#define SAMPLES 20000
#define THRESHOLD 300
#define END 20000UL

struct model_window {
	uint64_t start, end, samples, retired_with;
	/* Of the second event. */
	uint64_t second_samples, retired_with_second;
	uint32_t tid;
	bool typical, reported;
	int retired;
};

static struct model_window windows[WINDOWS];
static struct record_facts samples[SAMPLES];
static int times_kept[SAMPLES], last_kept;

static bool is_slow(const struct model_window *window)
{
	return window->end - window->start >= THRESHOLD;
}

static bool is_kept(const struct model_window *window)
{
	return window->typical || is_slow(window);
}

static void invent(bool overlapping)
{
	uint64_t free_from[THREADS] = {};

	for (int i = 0; i < WINDOWS; i++) {
		uint32_t thread = i % THREADS;
		uint64_t start = free_from[thread] + 1 + seeded_random() % 50;

		if (overlapping && start > 200 && seeded_random() % 2)
			start -= seeded_random() % 200;
		free_from[thread] =
			start + 1 + seeded_random() % (seeded_random() % 8 ? 100 : 2 * THRESHOLD);
		windows[i] = (struct model_window){ .start = start,
						    .end = free_from[thread],
						    .tid = thread + 1,
						    .typical = seeded_random() % 10 == 0 };
	}
	for (int i = 0; i < SAMPLES; i++)
		samples[i] =
			(struct record_facts){ .time = 1 + i - (i > 40 ? seeded_random() % 40 : 0),
					       .tid = 1 + seeded_random() % THREADS,
					       .size = sizeof(i),
					       .kind = KIND_SAMPLE,
					       .event = i % 2 };
	memset(times_kept, 0, sizeof(times_kept));
	last_kept = -1;
}

/* What the kernel would show at @now. It may show a slow window both as open and as ended. */
static void survey(struct timeline *timeline, uint64_t now)
{
	for (struct model_window *window = windows; window < windows + WINDOWS; window++) {
		struct window_record record = { .state = window->start << WINDOW_FLAG_BITS |
							 WINDOW_OPEN |
							 (window->typical ? WINDOW_TYPICAL : 0),
						.owner = window->tid,
						.key = window - windows };
		bool ended = window->end <= now;

		if (window->start > now || window->reported || (ended && !is_kept(window)))
			continue;
		if (!ended || seeded_random() % 4 == 0)
			timeline_add(timeline, &record, NULL);
		record.end = window->end;
		if (ended)
			timeline_add(timeline, &record, NULL);
		window->reported = ended;
	}
	timeline_settle(timeline, now);
}

static void keep(void *context, const char *record, struct record_facts facts)
{
	int number;

	memcpy(&number, record, sizeof(number));
	CHECK(number > last_kept && samples[number].time == facts.time);
	last_kept = number;
	times_kept[number]++;
}

static void retire(void *context, const struct timed_window *retired)
{
	struct model_window *window = &windows[retired->key];

	CHECK(window->end == retired->end && retired->outcome == OUTCOME_CLOSED);
	CHECK(retired->typical == !is_slow(window));
	window->retired++;
	window->retired_with = retired->samples;
	window->retired_with_second = retired->samples ? retired->samples_by_event[1] : 0;
}

static void sift_and_compare(bool scope_all, size_t memory, bool overlapping)
{
	struct stream_event events[] = { { .kind = KIND_SAMPLE }, { .kind = KIND_SAMPLE } };
	struct stream stream = { .events = { events, 2 } };
	struct timeline timeline = { .slower_than = THRESHOLD,
				     .scope_all = scope_all,
				     .stream = &stream };
	struct backlog backlog = { .spill = memfd_create("spill", 0), .most_bytes = memory };
	int sent = 0, kept = 0;

	invent(overlapping);
	for (uint64_t now = 1; now < 2 * END; now += 1 + seeded_random() % 200) {
		for (uint64_t until = now - seeded_random() % now % 100;
		     sent < SAMPLES && sent < until; sent++)
			backlog_add(&backlog, (const char *)&sent, samples[sent]);
		survey(&timeline, now);
		backlog_sift(&backlog, &timeline, keep, NULL);
		timeline_retire(&timeline,
				sent == SAMPLES ? now
				: sent > 40	? sent - 40
						: 0,
				retire, NULL);
	}
	for (int i = 0; i < SAMPLES; i++) {
		bool wanted = false;

		for (struct model_window *window = windows; window < windows + WINDOWS; window++) {
			bool holds =
				is_kept(window) && (scope_all || window->tid == samples[i].tid) &&
				window->start <= samples[i].time && samples[i].time <= window->end;

			window->samples += holds;
			window->second_samples += holds && samples[i].event;
			wanted |= holds;
		}
		kept += wanted;
		CHECK(times_kept[i] == wanted);
	}
	for (struct model_window *window = windows; window < windows + WINDOWS; window++)
		CHECK(window->retired == is_kept(window) &&
		      window->retired_with == window->samples &&
		      window->retired_with_second == window->second_samples);
	CHECK(kept > 100 && backlog.discarded == SAMPLES - kept && !backlog.given_up &&
	      !backlog.count);
	CHECK(!!backlog.ever_spilled == (memory < SAMPLES) &&
	      lseek(backlog.spill, 0, SEEK_END) == 0);
	backlog_free(&backlog);
	timeline_free(&timeline);
}

static void exactly_the_kept_windows_samples_are_kept_in_order(void)
{
	for (int round = 0; round < 8; round++)
		sift_and_compare(round % 2, round % 4 < 2 ? BACKLOG_BYTES : 64, round >= 4);
}

static void past_the_cap_samples_are_given_up_and_counted(void)
{
	struct backlog backlog = { .spill = -1, .most_bytes = BACKLOG_BYTES };
	struct timeline timeline = {};

	for (int i = 0; i < BACKLOG_RECORDS + 7; i++)
		backlog_add(&backlog, "",
			    (struct record_facts){ .time = 1, .size = 1, .kind = KIND_SAMPLE });
	backlog_sift(&backlog, &timeline, keep, NULL);
	CHECK(backlog.count == BACKLOG_RECORDS && backlog.given_up == 7);
	/* With no room on the disk either. */
	backlog.most_bytes = 0;
	backlog_add(&backlog, "",
		    (struct record_facts){ .time = 1, .size = 1, .kind = KIND_SAMPLE });
	CHECK(backlog.given_up == 8);
	backlog_free(&backlog);
}

static void each_duration_falls_in_its_bucket(void)
{
	for (int i = 0; i < 100000; i++) {
		uint64_t ns = ((uint64_t)seeded_random() << 30 | seeded_random()) >> i % 62;
		__u32 bucket = duration_bucket(ns);

		CHECK(bucket_start(bucket) <= ns && ns < bucket_start(bucket + 1));
		CHECK(bucket_start(bucket + 1) - bucket_start(bucket) <=
		      1 + ns / BUCKETS_PER_DOUBLING);
	}
}

int main(void)
{
	RUN(exactly_the_kept_windows_samples_are_kept_in_order);
	RUN(past_the_cap_samples_are_given_up_and_counted);
	RUN(each_duration_falls_in_its_bucket);
	return tap_done();
}
