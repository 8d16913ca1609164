// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>

#include "elf/extents.h"
#include "elf/frames.h"

void extents_add_frames(struct extents *extents, Elf_Data *frames, uint64_t address)
{
	struct frame_reader reader = { .data = frames, .address = address };
	struct frame_entry entry;

	while (frame_reader_next(&reader, &entry) > 0)
		list_add(extents, (struct extent){ entry.start, entry.end });
}

void extents_add_all(struct extents *extents, const struct extents *more)
{
	for (size_t i = 0; i < more->count; i++)
		list_add(extents, more->items[i]);
}

/* By one byte of the start at a time. qsort() takes a third of the time to open a large library. */
static void sort_by_start(struct extents *extents)
{
	struct extent *spare __free = xzalloc(extents->count * sizeof(*spare));
	struct extent *from = extents->items, *to = spare;
	uint64_t differing = 0;

	for (size_t i = 0; i < extents->count; i++)
		differing |= from[i].start ^ from[0].start;
	for (int shift = 0; shift < 64 && differing >> shift; shift += 8) {
		size_t places[UINT8_MAX + 2] = {};
		struct extent *sorted = to;

		for (size_t i = 0; i < extents->count; i++)
			places[(uint8_t)(from[i].start >> shift) + 1]++;
		for (int digit = 0; digit < UINT8_MAX; digit++)
			places[digit + 1] += places[digit];
		for (size_t i = 0; i < extents->count; i++)
			to[places[(uint8_t)(from[i].start >> shift)]++] = from[i];
		to = from;
		from = sorted;
	}
	if (from == spare)
		memcpy(extents->items, spare, extents->count * sizeof(*spare));
}

void extents_sort(struct extents *extents)
{
	size_t kept = 0;

	if (!extents->count)
		return;
	sort_by_start(extents);
	for (size_t i = 0; i < extents->count; i++) {
		struct extent extent = extents->items[i];

		if (extent.end <= extent.start)
			continue;
		if (kept && extent.start < extents->items[kept - 1].end)
			extents->items[kept - 1].end =
				MAX(extents->items[kept - 1].end, extent.end);
		else
			extents->items[kept++] = extent;
	}
	extents->count = kept;
}

struct extent extents_find(const struct extents *extents, uint64_t address)
{
	size_t low = 0, high = extents->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (address < extents->items[middle].start)
			high = middle;
		else if (address >= extents->items[middle].end)
			low = middle + 1;
		else
			return extents->items[middle];
	}
	return (struct extent){};
}

void extents_free(struct extents *extents)
{
	free(extents->items);
	*extents = (struct extents){};
}
