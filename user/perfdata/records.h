/* SPDX-License-Identifier: GPL-2.0-only */
/* Walking perf's records in memory, where they may be unaligned, cut off or malformed. */
#ifndef PERFGATE_PERFDATA_RECORDS_H
#define PERFGATE_PERFDATA_RECORDS_H

#include <stdbool.h>
#include <stddef.h>

#include "perfdata/perf_format.h"

struct byte_range {
	const char *at;
	size_t size;
};

struct perf_record {
	/* Where its header is. */
	const char *start;
	struct perf_event_header header;
	/* What follows the header. */
	struct byte_range body;
};

enum walk_result {
	WALK_RECORD,
	/* What remains is less than a whole record. */
	WALK_NEEDS_MORE,
	WALK_MALFORMED,
};

/* Returns the next @count items of @size bytes; or none, with @rest emptied, if it has fewer. */
struct byte_range range_take(struct byte_range *rest, uint64_t count, size_t size);
/* The same for one number of up to 8 bytes. Returns 0 if it is missing. */
uint64_t range_take_number(struct byte_range *rest, size_t size);

/* If @rest starts with a whole record, describe it in @record and advance @rest past it. */
enum walk_result records_next(struct byte_range *rest, struct perf_record *record);

/* Read 64-bit field number @index. Returns false if @body is too short. */
bool record_read_field(struct byte_range body, size_t index, uint64_t *value);

/* If @record is a PERF_RECORD_LOST, add its count to *@lost. Returns false if that is too short. */
bool record_count_lost(const struct perf_record *record, uint64_t *lost);

#endif
