// SPDX-License-Identifier: GPL-2.0-only
#include "sieve/series.h"
#include "util/list.h"

struct series_entry {
	/* Its kind, event and thread. */
	uint64_t group;
	uint64_t time;
	/* The sum of the times of this entry and all before it, which may wrap. */
	uint64_t running_sum;
};

static uint64_t group_of(uint64_t kind, uint64_t event, uint32_t tid)
{
	return kind << 48 | event << 32 | tid;
}

void series_add(struct series *series, struct record_facts facts)
{
	struct series_entry entry = { group_of(facts.kind, facts.event, facts.tid), facts.time, 0 };

	list_add(series, entry);
}

static bool is_before(const struct series_entry *entry, uint64_t group, uint64_t time)
{
	return entry->group != group ? entry->group < group : entry->time < time;
}

static int compare(const void *left, const void *right)
{
	const struct series_entry *a = left, *b = right;

	return is_before(b, a->group, a->time) - is_before(a, b->group, b->time);
}

void series_sort(struct series *series)
{
	uint64_t sum = 0;

	if (series->count)
		qsort(series->items, series->count, sizeof(*series->items), compare);
	for (size_t i = 0; i < series->count; i++) {
		sum += series->items[i].time;
		series->items[i].running_sum = sum;
	}
}

static struct series_sum sum_before(const struct series *series, uint64_t group, uint64_t time)
{
	size_t low = 0, high = series->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (is_before(&series->items[middle], group, time))
			low = middle + 1;
		else
			high = middle;
	}
	return (struct series_sum){ low, low ? series->items[low - 1].running_sum : 0 };
}

struct series_sum series_sum(const struct series *series, struct series_query query)
{
	uint64_t group = group_of(query.kind, query.event, query.tid);
	struct series_sum from = sum_before(series, group, query.start);
	struct series_sum to = sum_before(series, group, query.end + 1);
	uint64_t count = to.count - from.count;

	return (struct series_sum){ count, to.offsets - from.offsets - count * query.start };
}

void series_free(struct series *series)
{
	free(series->items);
	*series = (struct series){};
}
