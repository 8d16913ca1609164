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
		.over = record->end,
	};

	window.takes = timeline->scope_all || window.shared ? EVERYONE : window.tid;
	if (!window.over)
		window.outcome = OUTCOME_OPEN;
	memcpy(window.thread, record->thread, sizeof(window.thread) - 1);
	list_add(&timeline->windows, window);
}

/* 0 for two sightings of one window. */
static int compare(const void *left, const void *right)
{
	const struct timed_window *a = left, *b = right;

	return COMPARE(a->takes, b->takes) ?: COMPARE(a->start, b->start) ?: COMPARE(a->opener, b->opener) ?:
	       COMPARE(a->shared ? 0 : a->tid, b->shared ? 0 : b->tid);
}

static bool is_sighting(const struct timed_window *window)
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
	    (other->outcome == OUTCOME_OPEN && is_sighting(window)))
		return;
	if (other->outcome != OUTCOME_OPEN || is_sighting(other)) {
		window->end = other->end;
		window->outcome = other->outcome;
		window->over = other->over;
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
								   window->takes, (int)i });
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
		if (is_sighting(&window))
			window.end = MAX(timeline->known_until, window.start);
		/* Gone with no record: it was fast, or else its record was lost. */
		else if (surveyed)
			window.over = true;
		if (!window.over || is_slow(timeline, &window))
			items[kept++] = window;
	}
	timeline->windows.count = kept;
	rebuild_index(timeline);
}

void timeline_stop(struct timeline *timeline, struct durations *durations)
{
	for (size_t i = 0; i < timeline->windows.count; i++) {
		const struct timed_window *window = &timeline->windows.items[i];

		if (!window->over && !window->inherited)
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
		if (items[i].over && items[i].end < time)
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
	/* A child's first switch is inwards. Lost records could make this anything. */
	int64_t off = (int64_t)(window->off_cpu + (window->switches_out > 0 ? wall : 0));

	return MIN((uint64_t)MAX(off, 0), wall);
}

void timeline_free(struct timeline *timeline)
{
	free(timeline->windows.items);
	intervals_free(&timeline->index);
}
