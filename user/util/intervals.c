// SPDX-License-Identifier: GPL-2.0-only
#include "util/intervals.h"

/* Sorted by thread, and then by start. */
struct interval_entry {
	struct interval interval;
	/* The nearest earlier entry that ends later, or -1. A search skips those in between. */
	long outlasted_by;
};

void intervals_reset(struct intervals *intervals, size_t capacity)
{
	intervals->entries =
		xresize(intervals->entries, (capacity + 1) * sizeof(*intervals->entries));
	/* Room for every interval, so that a search never allocates. */
	intervals->found.items = xresize(intervals->found.items, (capacity + 1) * sizeof(int));
	intervals->count = 0;
}

void intervals_add(struct intervals *intervals, struct interval interval)
{
	intervals->entries[intervals->count++].interval = interval;
}

static bool sorts_after(const struct interval *interval, uint32_t tid, uint64_t start)
{
	return interval->tid != tid ? interval->tid > tid : interval->start > start;
}

static int compare(const void *first, const void *second)
{
	const struct interval *a = &((const struct interval_entry *)first)->interval;
	const struct interval *b = &((const struct interval_entry *)second)->interval;

	return sorts_after(a, b->tid, b->start) - sorts_after(b, a->tid, a->start);
}

static bool is_sorted(const struct intervals *intervals)
{
	for (size_t i = 1; i < intervals->count; i++)
		if (compare(&intervals->entries[i - 1], &intervals->entries[i]) > 0)
			return false;
	return true;
}

void intervals_index(struct intervals *intervals)
{
	struct interval_entry *entries = intervals->entries;

	if (!is_sorted(intervals))
		qsort(entries, intervals->count, sizeof(*entries), compare);
	for (size_t i = 0; i < intervals->count; i++) {
		long at = (long)i - 1;

		while (at >= 0 && entries[at].interval.end <= entries[i].interval.end)
			at = entries[at].outlasted_by;
		entries[i].outlasted_by = at;
	}
}

/* The last entry that does not sort after @tid and @time, or -1. */
static long last_begun(const struct intervals *intervals, uint32_t tid, uint64_t time)
{
	size_t low = 0, high = intervals->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (sorts_after(&intervals->entries[middle].interval, tid, time))
			high = middle;
		else
			low = middle + 1;
	}
	return (long)low - 1;
}

static void find_for_thread(struct intervals *intervals, uint32_t tid, uint64_t time)
{
	long at = last_begun(intervals, tid, time);

	while (at >= 0 && intervals->entries[at].interval.tid == tid) {
		const struct interval_entry *entry = &intervals->entries[at];

		if (entry->interval.end < time) {
			at = entry->outlasted_by;
			continue;
		}
		intervals->found.items[intervals->found.count++] = entry->interval.number;
		at--;
	}
}

struct ints *intervals_find(struct intervals *intervals, uint32_t tid, uint64_t time)
{
	intervals->found.count = 0;
	/* perf gives a thread that has been reaped the id -1, which equals EVERYONE. */
	if (tid != EVERYONE)
		find_for_thread(intervals, tid, time);
	find_for_thread(intervals, EVERYONE, time);
	return &intervals->found;
}

void intervals_free(struct intervals *intervals)
{
	free(intervals->entries);
	ints_free(&intervals->found);
}
