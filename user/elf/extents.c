// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "elf/extents.h"
#include "elf/frames.h"

void extents_add_frames(struct extents *extents, Elf *elf)
{
	struct frame_reader reader;
	struct frame_entry entry;

	if (frame_reader_open(&reader, elf, false) <= 0)
		return;
	while (frame_reader_next(&reader, &entry) > 0)
		list_add(extents, (struct extent){ entry.start, entry.end });
}

void extents_add_all(struct extents *extents, const struct extents *more)
{
	for (size_t i = 0; i < more->count; i++)
		list_add(extents, more->items[i]);
}

void extents_sort(struct extents *extents)
{
	size_t kept = 0;

	list_sort_by_key(extents);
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

uint64_t extents_next(const struct extents *extents, uint64_t address)
{
	size_t low = 0, high = extents->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (extents->items[middle].start > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low < extents->count ? extents->items[low].start : UINT64_MAX;
}

void extents_free(struct extents *extents)
{
	free(extents->items);
	*extents = (struct extents){};
}
