/* SPDX-License-Identifier: GPL-2.0-only */
/* A queue of records in order of arrival. It starts at the oldest that awaits a verdict. */
#ifndef PERFGATE_SIEVE_BACKLOG_H
#define PERFGATE_SIEVE_BACKLOG_H

#include "sieve/timeline.h"

/* Beyond this much memory, the records' bytes go to a file. */
#define BACKLOG_BYTES (40 << 20)
/* Beyond this many, the oldest are dropped. Each takes 48 bytes of memory even when spilled. */
#define BACKLOG_RECORDS 500000

struct held_record;

/* Set @spill and @most_bytes, and zero the rest. */
struct backlog {
	/* An unlinked file for the records that do not fit in memory, or -1. */
	int spill;
	size_t most_bytes;
	struct held_record *first, *last;
	size_t count, bytes;
	uint64_t spill_size, spill_freed;
	/* Counts of samples: those in no slow window, and those dropped before their verdict. */
	uint64_t discarded, given_up;
	uint64_t ever_spilled;
	/* After backlog_sift(), the earliest time of a kept record that is still queued. */
	uint64_t first_unwritten;
};

void backlog_add(struct backlog *backlog, const char *record, struct record_facts facts);
/* Drop what @timeline rejects, and pass on kept records up to the first undecided one. */
void backlog_sift(struct backlog *backlog, struct timeline *timeline, stream_visitor keep,
		  void *context);
void backlog_free(struct backlog *backlog);

#endif
