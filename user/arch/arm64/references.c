// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "arch/arm64/addresses.h"
#include "arch/search.h"

/* Assembly may run off its end, and across this much padding. */
#define MAX_PADDING 64

struct search {
	const struct image *image;
	const struct extents *targets;
	struct extents *candidates;
	/* All the targets lie within these. */
	uint64_t lowest, span;
};

/* The jump that the address is for, if any, comes soon after its use. */
static void add_holder(const struct search *search, uint64_t address, uint64_t user)
{
	struct extent code = { address, address + A64_SIZE };

	if (arch_add_function_at(search->image, address, search->candidates))
		return;
	if (user > address)
		code.end = user + MAX_PADDING;
	list_add(search->candidates, code);
}

static void search_words(void *context, const uint8_t *code, uint64_t address, size_t size)
{
	const struct search *search = context;

	for (size_t at = -address % A64_SIZE; at + A64_SIZE <= size; at += A64_SIZE) {
		struct a64_address named = {};
		uint32_t word;

		memcpy(&word, code + at, sizeof(word));
		/* Neither a branch nor one of the instructions with a constant, as adr is. */
		if ((word & 0x18000000) != 0x10000000)
			continue;
		named.value =
			a64_target(word, address + at) ?: a64_relative_address(word, address + at);
		if (named.value + A64_PAGE - search->lowest >= search->span + A64_PAGE)
			continue;
		if (a64_is_adr(word) || a64_is_adrp(word))
			named = a64_address_begun(search->image, address + at);
		if (extents_find(search->targets, named.value).end)
			add_holder(search, address + at, named.user);
	}
}

void arch_find_referrers(const struct image *image, const struct extents *targets,
			 struct extents *candidates)
{
	uint64_t lowest = targets->items[0].start;
	struct search search = { image, targets, candidates, lowest,
				 targets->items[targets->count - 1].end - lowest };

	image_walk_code(image, search_words, &search);
	for (size_t i = 0; i < targets->count; i++)
		for (uint64_t distance = A64_SIZE; distance <= MAX_PADDING; distance += A64_SIZE)
			arch_add_function_at(image, targets->items[i].start - distance, candidates);
}
