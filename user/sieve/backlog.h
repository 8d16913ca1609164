/* SPDX-License-Identifier: GPL-2.0-only */
/* Records in their order of arrival, from the first that waits for a verdict. */
#ifndef PERFGATE_SIEVE_BACKLOG_H
#define PERFGATE_SIEVE_BACKLOG_H

#include "sieve/timeline.h"

/* Beyond this much memory, the records' bytes go to a file. */
#define BACKLOG_BYTES (40 << 20)
/* Beyond this many, the oldest are given up. Each takes 48 bytes of memory wherever it is. */
#define BACKLOG_RECORDS 500000

struct held_record;

/* Set the first two, and zero the rest. */
struct backlog {
	/* An unlinked file, or -1. */
	int spill;
	size_t most_bytes;
	struct held_record *first, *last;
	size_t count, bytes;
	uint64_t spill_size, spill_freed;
	/* Samples that were judged fast, and that could not be held until their verdict. */
	uint64_t discarded, given_up;
	uint64_t ever_spilled;
	/* After a sifting, the earliest time of a record that is kept but still here. */
	uint64_t first_unwritten;
};

void backlog_add(struct backlog *backlog, const char *record, struct record_facts facts);
/* Drop what @timeline drops, and pass on the kept records that nothing waits before. */
void backlog_sift(struct backlog *backlog, struct timeline *timeline, stream_visitor keep,
		  void *context);
void backlog_free(struct backlog *backlog);

#endif
