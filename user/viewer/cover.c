// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>

#include "viewer/cover.h"

#define EVERYONE INT_MIN

/* Sorted by owner, and then by start. */
struct cover_entry {
	int owner;
	int window;
	uint64_t start_ns, end_ns;
	/* The nearest earlier entry that ends later, or -1: a way past those that cannot match. */
	long outlasted_by;
};

static int compare(const void *first, const void *second)
{
	const struct cover_entry *a = first, *b = second;

	if (a->owner != b->owner)
		return a->owner < b->owner ? -1 : 1;
	return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

void cover_init(struct cover *cover, const struct windows_file *file, size_t first, size_t count)
{
	struct cover_entry *entries = xzalloc((count + 1) * sizeof(*entries));

	for (size_t i = 0; i < count; i++) {
		const struct kept_window *window = &file->windows.items[first + i];

		entries[i] = (struct cover_entry){
			.owner = window->everyone ? EVERYONE : window->tid,
			.window = (int)(first + i),
			.start_ns = window->start_ns,
			.end_ns = window->end_ns,
		};
	}
	qsort(entries, count, sizeof(*entries), compare);
	for (size_t i = 0; i < count; i++) {
		long at = (long)i - 1;

		while (at >= 0 && entries[at].end_ns <= entries[i].end_ns)
			at = entries[at].outlasted_by;
		entries[i].outlasted_by = at;
	}
	*cover = (struct cover){ .entries = entries, .count = count };
}

static void find_owned(const struct cover *cover, int owner, uint64_t time_ns, struct ints *found)
{
	struct cover_entry wanted = { .owner = owner, .start_ns = time_ns };
	size_t low = 0, high = cover->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (compare(&cover->entries[middle], &wanted) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (long at = (long)low - 1; at >= 0 && cover->entries[at].owner == owner;) {
		const struct cover_entry *entry = &cover->entries[at];

		if (entry->end_ns >= time_ns)
			list_add(found, entry->window);
		at = entry->end_ns >= time_ns ? at - 1 : entry->outlasted_by;
	}
}

void cover_find(const struct cover *cover, int tid, uint64_t time_ns, struct ints *found)
{
	found->count = 0;
	find_owned(cover, tid, time_ns, found);
	find_owned(cover, EVERYONE, time_ns, found);
}

void cover_free(struct cover *cover)
{
	free(cover->entries);
}
