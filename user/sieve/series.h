/* SPDX-License-Identifier: GPL-2.0-only */
/* Kept records in time order, so that a window counts its own by two searches, however many overlap. */
#ifndef PERFGATE_SIEVE_SERIES_H
#define PERFGATE_SIEVE_SERIES_H

#include "perfdata/stream.h"

/* A zeroed one is empty. */
struct series {
	struct series_entry *items;
	size_t count;
};

/* The records of one kind, event and thread, from @start to @end inclusive. */
struct series_query {
	uint64_t start, end;
	uint32_t tid;
	uint16_t event;
	uint8_t kind;
};

struct series_sum {
	uint64_t count;
	/* Of their times since the query's start. */
	uint64_t offsets;
};

void series_add(struct series *series, struct record_facts facts);
/* After the last series_add(), and before the first series_sum(). */
void series_sort(struct series *series);
struct series_sum series_sum(const struct series *series, struct series_query query);
void series_free(struct series *series);

#endif
