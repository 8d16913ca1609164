// SPDX-License-Identifier: GPL-2.0-only
#include "perfdata/event_ids.h"
#include "util/list.h"

struct event_id {
	uint64_t id;
	size_t event;
};

void event_ids_add(struct event_ids *index, struct byte_range ids, size_t event)
{
	struct event_id entry = { .event = event };

	for (size_t i = 0; record_read_field(ids, i, &entry.id); i++)
		list_add(index, entry);
	list_sort_by_key(index);
}

bool event_ids_find(const struct event_ids *index, uint64_t sample_type, struct byte_range body,
		    size_t *event)
{
	bool is_first = sample_type & PERF_SAMPLE_IDENTIFIER;
	size_t field = is_first ? 0 : __builtin_popcountll(sample_type & BEFORE_ID);
	const struct event_id *found;
	uint64_t id;

	if (!index->count || !(is_first || (sample_type & PERF_SAMPLE_ID)) ||
	    !record_read_field(body, field, &id))
		return false;
	found = bsearch(&id, index->items, index->count, sizeof(*found), compare_keys);
	if (found)
		*event = found->event;
	return found;
}
