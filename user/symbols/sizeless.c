// SPDX-License-Identifier: GPL-2.0-only
/*
 * The next symbol only limits such a function. Assembly keeps tables among its code, and a probe
 * in one would change it. So the function ends with the last instruction that it can reach.
 */
#include <sys/param.h>

#include "arch/decode.h"
#include "symbols/sizeless.h"

/* Bounds the work on a malformed file. */
#define MAX_BYTES_DECODED (4 << 20)

struct start {
	uint64_t address;
	struct symbol symbol;
};

struct starts {
	struct start *items;
	size_t count;
};

static void add_starts(struct starts *starts, const struct symbols *symbols)
{
	for (size_t i = 0; i < symbols->count; i++)
		if (!symbols->items[i].size || symbols->items[i].untyped)
			list_add(starts,
				 (struct start){ symbols->items[i].address, symbols->items[i] });
}

/* A local label with no type may be a loop's, so it ends no function. */
static uint64_t limit_of(const struct image *image, const struct starts *starts, size_t index)
{
	const struct symbol *own = &starts->items[index].symbol;
	uint64_t limit = image_next_extent(image, own->address);

	if (own->size)
		limit = MIN(limit, own->address + own->size);
	for (size_t i = index + 1; i < starts->count && starts->items[i].address < limit; i++) {
		const struct symbol *next = &starts->items[i].symbol;

		if (next->address > own->address && (!next->untyped || !next->local))
			return next->address;
	}
	return limit;
}

/* 0 if the bytes are not instructions. */
static uint64_t end_of(const struct image *image, uint64_t start, uint64_t limit, int64_t *budget)
{
	uint64_t furthest = start;
	struct instruction insn;

	for (uint64_t at = start; at < limit; at = insn.next) {
		if (*budget < 0 || !decode(image, at, limit, &insn))
			return 0;
		*budget -= insn.length;
		if (insn.flow != FLOW_CALL && insn.target < limit)
			furthest = MAX(furthest, insn.target);
		if (furthest < insn.next &&
		    (insn.flow == FLOW_RETURN || insn.flow == FLOW_JUMP || insn.flow == FLOW_STOP))
			return insn.next;
	}
	return limit;
}

void sizeless_add(struct image *image)
{
	struct extents found __cleanup(extents_free) = {};
	int64_t budget = MAX_BYTES_DECODED;
	struct starts starts = {};
	struct extent last = {};

	for (const struct image *file = image; file; file = image_debuginfo(file)) {
		/* Go's tables give each function an extent, and its symbols have no size here. */
		if (!image_is_go(image))
			add_starts(&starts, image_functions(file));
		add_starts(&starts, image_labels(file));
	}
	list_sort_by_key(&starts);
	for (size_t i = 0; i < starts.count; i++) {
		uint64_t address = starts.items[i].address;

		if (address < last.end || image_extent_at(image, address).end)
			continue;
		last = (struct extent){ address, end_of(image, address, limit_of(image, &starts, i),
							&budget) };
		list_add(&found, last);
	}
	image_add_extents(image, &found);
	for (size_t i = 0; i < starts.count; i++) {
		const struct symbol *symbol = &starts.items[i].symbol;
		struct extent extent = image_extent_at(image, symbol->address);

		if (symbol->untyped && extent.end &&
		    (extent.start == symbol->address || !symbol->local))
			image_add_function(image, symbol);
	}
	free(starts.items);
}

const char *sizeless_doubt(const struct image *image, const struct symbol *function)
{
	if (function->untyped && image_frame_at(image, function->address) == FRAME_UNKNOWN)
		return "has no type, and may be data";
	return NULL;
}
