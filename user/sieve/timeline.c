// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>

#include "sieve/timeline.h"
#include "util/list.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void timeline_add(void *context, const struct window_record *record)
{
	struct timeline *timeline = context;
	struct timed_window window = {
		.start = window_start(record->state),
		.end = record->end,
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
	list_add(&timeline->windows, window);
}

/* Returns 0 if both describe the same window, as different surveys saw it. */
static int compare(const void *left, const void *right)
{
	const struct timed_window *a = left, *b = right;

	return COMPARE(a->covered_tid, b->covered_tid) ?: COMPARE(a->start, b->start) ?: COMPARE(a->opener, b->opener) ?:
	       COMPARE(a->shared ? 0 : a->tid, b->shared ? 0 : b->tid);
}

/* Was it open in the latest survey? timeline_settle() then gives it a provisional end. */
static bool just_seen_open(const struct timed_window *window)
{
	return !window->end;
}

static void merge(struct timed_window *window, const struct timed_window *other)
{
	window->samples += other->samples;
	window->blocked_samples += other->blocked_samples;
	window->off_cpu += other->off_cpu;
	window->switches_out += other->switches_out;
	if (!*window->thread)
		memcpy(window->thread, other->thread, sizeof(window->thread));
	if (window->outcome != OUTCOME_OPEN ||
	    (other->outcome == OUTCOME_OPEN && just_seen_open(window)))
		return;
	if (other->outcome != OUTCOME_OPEN || just_seen_open(other)) {
		window->end = other->end;
		window->outcome = other->outcome;
		window->end_is_final = other->end_is_final;
	}
}

static bool is_slow(const struct timeline *timeline, const struct timed_window *window)
{
	return window->end - window->start >= timeline->slower_than;
}

static void rebuild_index(struct timeline *timeline)
{
	intervals_reset(&timeline->index, timeline->windows.count);
	for (size_t i = 0; i < timeline->windows.count; i++) {
		const struct timed_window *window = &timeline->windows.items[i];

		intervals_add(&timeline->index, (struct interval){ window->start, window->end,
								   window->covered_tid, (int)i });
	}
	intervals_index(&timeline->index);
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
		if (!window.end_is_final || is_slow(timeline, &window))
			items[kept++] = window;
	}
	timeline->windows.count = kept;
	rebuild_index(timeline);
}

void timeline_stop(struct timeline *timeline, struct durations *durations)
{
	for (size_t i = 0; i < timeline->windows.count; i++) {
		const struct timed_window *window = &timeline->windows.items[i];

		if (!window->end_is_final && !window->inherited)
			durations->buckets[duration_bucket(window->end - window->start)]++;
	}
	timeline_settle(timeline, UINT64_MAX);
}

static void count_record(struct timed_window *window, struct record_facts facts)
{
	int out = (facts.kind == KIND_SWITCH_OUT) - (facts.kind == KIND_SWITCH_IN);

	window->samples += facts.kind == KIND_SAMPLE;
	window->blocked_samples += facts.kind == KIND_BLOCKED_SAMPLE;
	if (facts.tid != window->tid)
		return;
	window->switches_out += out;
	window->off_cpu -= out * (facts.time - window->start);
}

enum verdict timeline_judge(struct timeline *timeline, struct record_facts facts)
{
	struct timed_window *windows = timeline->windows.items;
	const struct ints *holders;
	bool keep = false;

	if (facts.time > timeline->known_until)
		return VERDICT_WAIT;
	holders = intervals_find(&timeline->index, facts.tid, facts.time);
	for (size_t i = 0; i < holders->count && !keep; i++)
		keep = is_slow(timeline, &windows[holders->items[i]]);
	if (!keep)
		return holders->count ? VERDICT_WAIT : VERDICT_DROP;
	/* Count it in the windows that are still under the threshold too: they may yet pass it. */
	for (size_t i = 0; i < holders->count; i++)
		count_record(&windows[holders->items[i]], facts);
	return VERDICT_KEEP;
}

void timeline_retire(struct timeline *timeline, uint64_t time, window_visitor visit, void *context)
{
	struct timed_window *items = timeline->windows.items;
	size_t kept = 0;

	for (size_t i = 0; i < timeline->windows.count; i++) {
		if (items[i].end_is_final && items[i].end < time)
			visit(context, &items[i]);
		else
			items[kept++] = items[i];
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
	free(timeline->windows.items);
	intervals_free(&timeline->index);
}
