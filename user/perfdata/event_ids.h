/* SPDX-License-Identifier: GPL-2.0-only */
/* Which of a recording's events a sample belongs to. */
#ifndef PERFGATE_PERFDATA_EVENT_IDS_H
#define PERFGATE_PERFDATA_EVENT_IDS_H

#include "perfdata/records.h"

/* The fields of a sample that come before PERF_SAMPLE_ID. */
#define BEFORE_ID (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)

/* A zeroed one is empty. Free it with free(items). */
struct event_ids {
	/* Sorted by id. */
	struct event_id *items;
	size_t count;
};

/* Note that the 64-bit @ids belong to event number @event. */
void event_ids_add(struct event_ids *index, struct byte_range ids, size_t event);

/*
 * Set *@event to that of the sample with this @body. Returns false if it has no id or an unknown
 * one. perf puts the id in the same place for all events, so any one's @sample_type will do.
 */
bool event_ids_find(const struct event_ids *index, uint64_t sample_type, struct byte_range body,
		    size_t *event);

#endif
