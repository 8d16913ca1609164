// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>

#include "sieve/timeline.h"
#include "util/list.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void timeline_add(void *context, const struct window_record *record, const struct label *label)
{
	struct timeline *timeline = context;
	struct timed_window window = {
		.start = window_start(record->state),
		.end = record->end,
		.seen_until = record->end ? 0 : record->seen_until,
		.key = record->key,
		.waited = record->waited_ns,
		.keyed = record->keyed,
		.typical = record->state & WINDOW_TYPICAL,
		.pid = record->owner >> 32,
		.tid = (uint32_t)record->owner,
		.opener = record->opener,
		.outcome = record->abandoned ? OUTCOME_ABANDONED : OUTCOME_CLOSED,
		.inherited = record->state & WINDOW_INHERITED,
		.shared = record->state & WINDOW_SHARED,
		.end_is_final = record->end,
	};

	window.covered_tid = timeline->scope_all || window.shared ? EVERYONE : window.tid;
	if (!window.end_is_final)
		window.outcome = OUTCOME_OPEN;
	memcpy(window.thread, record->thread, sizeof(window.thread) - 1);
	if (label && label->kind != LABEL_NONE)
		window.label = memcpy(xresize(NULL, sizeof(*label)), label, sizeof(*label));
	list_add(&timeline->windows, window);
}

static void window_free(struct timed_window *window)
{
	free(window->label);
	free(window->samples_by_event);
}

/* Returns 0 if both describe the same window, as different surveys saw it. */
static int compare(const void *left, const void *right)
{
	const struct timed_window *a = left, *b = right;

	return COMPARE(a->covered_tid, b->covered_tid) ?: COMPARE(a->start, b->start) ?: COMPARE(a->opener, b->opener) ?: COMPARE(a->key, b->key) ?:
	       COMPARE(a->shared ? 0 : a->tid, b->shared ? 0 : b->tid);
}

/* Was it open in the latest survey? timeline_settle() then gives it a provisional end. */
static bool just_seen_open(const struct timed_window *window)
{
	return !window->end;
}

/* Is @other later news of the window? */
static bool supersedes(const struct timed_window *other, const struct timed_window *window)
{
	if (window->outcome != OUTCOME_OPEN || other->outcome != OUTCOME_OPEN)
		return window->outcome == OUTCOME_OPEN;
	return just_seen_open(other);
}

/* It takes over what @other owns. At most one of the two has counts: the one from before this survey. */
static void merge(struct timed_window *window, struct timed_window *other)
{
	bool is_later = supersedes(other, window);

	window->samples += other->samples;
	window->blocked_samples += other->blocked_samples;
	window->off_cpu += other->off_cpu;
	window->switches_out += other->switches_out;
	if (!window->samples_by_event) {
		window->samples_by_event = other->samples_by_event;
		other->samples_by_event = NULL;
	}
	if (other->label && (is_later || !window->label)) {
		free(window->label);
		window->label = other->label;
		other->label = NULL;
	}
	if (!*window->thread)
		memcpy(window->thread, other->thread, sizeof(window->thread));
	if (is_later) {
		window->end = other->end;
		window->seen_until = other->seen_until;
		window->waited = other->waited;
		window->outcome = other->outcome;
		window->end_is_final = other->end_is_final;
	}
	window_free(other);
}

static uint64_t certain_end(const struct timed_window *window)
{
	return window->seen_until ?: window->end;
}

static bool is_slow(const struct timeline *timeline, const struct timed_window *window)
{
	return certain_end(window) - window->start >= timeline->slower_than;
}

static bool is_kept(const struct timeline *timeline, const struct timed_window *window)
{
	return window->typical || is_slow(timeline, window);
}

/* The windows are sorted by thread and start, so those that overlap can be joined in one pass. */
static void index_times(struct timeline *timeline, struct intervals *index, bool only_kept)
{
	struct interval run = {};
	bool begun = false;

	intervals_reset(index, timeline->windows.count);
	for (size_t i = 0; i < timeline->windows.count; i++) {
		const struct timed_window *window = &timeline->windows.items[i];
		uint64_t end = only_kept ? certain_end(window) : window->end;

		if (only_kept && !is_kept(timeline, window))
			continue;
		if (begun && window->covered_tid == run.tid && window->start <= run.end) {
			run.end = MAX(run.end, end);
			continue;
		}
		if (begun)
			intervals_add(index, run);
		run = (struct interval){ .start = window->start,
					 .end = end,
					 .tid = window->covered_tid };
		begun = true;
	}
	if (begun)
		intervals_add(index, run);
	intervals_index(index);
}

static void rebuild_index(struct timeline *timeline)
{
	index_times(timeline, &timeline->covered, false);
	index_times(timeline, &timeline->kept, true);
}

void timeline_settle(struct timeline *timeline, uint64_t surveyed)
{
	struct timed_window *items = timeline->windows.items;
	size_t count = timeline->windows.count, kept = 0;

	if (count)
		qsort(items, count, sizeof(*items), compare);
	timeline->known_until = MAX(timeline->known_until, surveyed);
	for (size_t next = 0; next < count;) {
		struct timed_window window = items[next++];

		while (next < count && !compare(&window, &items[next]))
			merge(&window, &items[next++]);
		if (just_seen_open(&window))
			window.end = MAX(timeline->known_until, window.start);
		/* It closed and the kernel sent no record: it was fast, or the record was lost. */
		else if (surveyed)
			window.end_is_final = true;
		if (window.end_is_final)
			window.end = certain_end(&window);
		if (!window.end_is_final || is_kept(timeline, &window))
			items[kept++] = window;
		else
			window_free(&window);
	}
	timeline->windows.count = kept;
	rebuild_index(timeline);
}

void timeline_stop(struct timeline *timeline, struct durations *durations)
{
	for (size_t i = 0; i < timeline->windows.count; i++) {
		const struct timed_window *window = &timeline->windows.items[i];

		if (!window->end_is_final && !window->inherited)
			durations->buckets[duration_bucket(certain_end(window) - window->start)]++;
	}
	timeline_settle(timeline, UINT64_MAX);
}

enum verdict timeline_judge(struct timeline *timeline, struct record_facts facts)
{
	if (facts.time > timeline->known_until)
		return VERDICT_WAIT;
	if (!intervals_find(&timeline->kept, facts.tid, facts.time)->count)
		return intervals_find(&timeline->covered, facts.tid, facts.time)->count
			       ? VERDICT_WAIT
			       : VERDICT_DROP;
	/* perf gives a thread that has been reaped the id -1, which equals EVERYONE. */
	if (facts.tid != EVERYONE)
		series_add(&timeline->uncounted, facts);
	facts.tid = EVERYONE;
	if (is_sample(facts))
		series_add(&timeline->uncounted, facts);
	return VERDICT_KEEP;
}

static void count_samples(const struct timeline *timeline, struct timed_window *window)
{
	struct series_query query = { .start = window->start,
				      .end = window->end,
				      .tid = window->covered_tid };
	size_t nr_events = timeline->stream->events.count;

	for (; query.event < nr_events; query.event++) {
		uint64_t count;

		query.kind = timeline->stream->events.items[query.event].kind;
		count = series_sum(&timeline->uncounted, query).count;
		if (!count)
			continue;
		if (!window->samples_by_event)
			window->samples_by_event = xzalloc(nr_events * sizeof(count));
		window->samples_by_event[query.event] += count;
		*(query.kind == KIND_SAMPLE ? &window->samples : &window->blocked_samples) += count;
	}
}

static void count_switches(const struct timeline *timeline, struct timed_window *window)
{
	struct series_query query = { .start = window->start,
				      .end = window->end,
				      .tid = window->tid,
				      .kind = KIND_SWITCH_OUT };
	struct series_sum out = series_sum(&timeline->uncounted, query), in;

	query.kind = KIND_SWITCH_IN;
	in = series_sum(&timeline->uncounted, query);
	window->switches_out += (int64_t)(out.count - in.count);
	window->off_cpu += in.offsets - out.offsets;
}

/* In the windows that are still under the threshold too: they may yet pass it. */
static void count_records(struct timeline *timeline)
{
	series_sort(&timeline->uncounted);
	for (size_t i = 0; timeline->uncounted.count && i < timeline->windows.count; i++) {
		count_samples(timeline, &timeline->windows.items[i]);
		count_switches(timeline, &timeline->windows.items[i]);
	}
	series_free(&timeline->uncounted);
}

void timeline_retire(struct timeline *timeline, uint64_t time, window_visitor visit, void *context)
{
	struct timed_window *items = timeline->windows.items;
	size_t kept = 0;

	count_records(timeline);
	for (size_t i = 0; i < timeline->windows.count; i++) {
		if (!items[i].end_is_final || items[i].end >= time) {
			items[kept++] = items[i];
			continue;
		}
		items[i].typical = !is_slow(timeline, &items[i]);
		visit(context, &items[i]);
		window_free(&items[i]);
	}
	timeline->windows.count = kept;
	rebuild_index(timeline);
}

uint64_t window_off_cpu(const struct timed_window *window)
{
	uint64_t wall = window->end - window->start;
	/* Clamp it: a new child switches in without switching out, and records may be lost. */
	int64_t off = (int64_t)(window->off_cpu + (window->switches_out > 0 ? wall : 0));

	return MIN((uint64_t)MAX(off, 0), wall);
}

void timeline_free(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->windows.count; i++)
		window_free(&timeline->windows.items[i]);
	free(timeline->windows.items);
	intervals_free(&timeline->covered);
	intervals_free(&timeline->kept);
	series_free(&timeline->uncounted);
}
