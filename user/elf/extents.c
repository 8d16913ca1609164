// SPDX-License-Identifier: GPL-2.0-only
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

static int compare_starts(const void *a, const void *b)
{
	const struct extent *first = a, *second = b;

	return (first->start > second->start) - (first->start < second->start);
}

void extents_sort(struct extents *extents)
{
	size_t kept = 0;

	if (!extents->count)
		return;
	qsort(extents->items, extents->count, sizeof(*extents->items), compare_starts);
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
