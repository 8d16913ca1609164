// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "perfdata/records.h"

struct byte_range range_take(struct byte_range *rest, uint64_t count, size_t size)
{
	struct byte_range taken = { rest->at, count <= rest->size / size ? count * size : 0 };

	rest->size = taken.size || !count ? rest->size - taken.size : 0;
	if (taken.size)
		rest->at += taken.size;
	return taken;
}

uint64_t range_take_number(struct byte_range *rest, size_t size)
{
	struct byte_range bytes = range_take(rest, 1, size);
	uint64_t number = 0;

	if (bytes.size)
		memcpy(&number, bytes.at, bytes.size);
	return number;
}

enum walk_result records_next(struct byte_range *rest, struct perf_record *record)
{
	struct perf_event_header *header = &record->header;

	if (rest->size < sizeof(*header))
		return WALK_NEEDS_MORE;
	memcpy(header, rest->at, sizeof(*header));
	if (header->size < sizeof(*header))
		return WALK_MALFORMED;
	if (header->size > rest->size)
		return WALK_NEEDS_MORE;
	record->start = rest->at;
	record->body.at = rest->at + sizeof(*header);
	record->body.size = header->size - sizeof(*header);
	rest->at += header->size;
	rest->size -= header->size;
	return WALK_RECORD;
}

bool record_read_field(struct byte_range body, size_t index, uint64_t *value)
{
	if (body.size / sizeof(*value) <= index)
		return false;
	memcpy(value, body.at + index * sizeof(*value), sizeof(*value));
	return true;
}

bool record_count_lost(const struct perf_record *record, uint64_t *lost)
{
	uint64_t count;

	if (record->header.type != PERF_RECORD_LOST)
		return true;
	/* The event's id comes first. */
	if (!record_read_field(record->body, 1, &count))
		return false;
	*lost += count;
	return true;
}
