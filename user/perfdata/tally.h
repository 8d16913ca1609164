/* SPDX-License-Identifier: GPL-2.0-only */
/* Counting the records in a perf.data. */
#ifndef PERFGATE_PERFDATA_TALLY_H
#define PERFGATE_PERFDATA_TALLY_H

#include <stddef.h>
#include <stdint.h>

struct tally {
	uint64_t samples;
	uint64_t throttles;
	/* Of any kind. Those lost just before the end go unreported. */
	uint64_t lost_records;
	/* Unless it is NULL, this is shown each record. */
	void (*visit)(void *context, const char *record, size_t size);
	void *context;
};

/* Add the file or directory at @path. Returns NULL, or why it cannot be counted. */
const char *tally_add(struct tally *tally, const char *path);

#endif
