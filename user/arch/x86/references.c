// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "arch/search.h"

/* A jump with an 8-bit displacement goes no further than this from its own start. */
#define SHORT_JUMP_REACH 130

struct search {
	const struct image *image;
	const struct extents *targets;
	struct extents *candidates;
};

static void add_candidate(const struct search *search, uint64_t address)
{
	struct extent function = image_extent_at(search->image, address);
	const struct extents *found = search->candidates;

	if (function.end &&
	    (!found->count || found->items[found->count - 1].start != function.start))
		list_add(search->candidates, function);
}

/* Any four bytes may be a displacement from their own end or, in a fixed file, an address. */
static void search_bytes(void *context, const uint8_t *code, uint64_t address, size_t size)
{
	const struct search *search = context;
	uint64_t lowest = search->targets->items[0].start;
	uint64_t span = search->targets->items[search->targets->count - 1].end - lowest;
	bool fixed = image_is_fixed(search->image);

	for (size_t at = 0; at + sizeof(int32_t) <= size; at++) {
		uint64_t target;
		int32_t field;

		memcpy(&field, code + at, sizeof(field));
		target = address + at + sizeof(field) + field;
		if ((target - lowest < span && extents_find(search->targets, target).end) ||
		    (fixed && field - lowest < span && extents_find(search->targets, field).end))
			add_candidate(search, address + at);
	}
}

void arch_find_referrers(const struct image *image, const struct extents *targets,
			 struct extents *candidates)
{
	struct search search = { image, targets, candidates };

	image_walk_code(image, search_bytes, &search);
	for (size_t i = 0; i < targets->count; i++) {
		for (uint64_t distance = 1; distance <= SHORT_JUMP_REACH; distance++)
			add_candidate(&search, targets->items[i].start - distance);
		for (uint64_t distance = 0; distance < SHORT_JUMP_REACH; distance++)
			add_candidate(&search, targets->items[i].end + distance);
	}
}
