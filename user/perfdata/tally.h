/* SPDX-License-Identifier: GPL-2.0-only */
/* Counting the records in a perf.data. */
#ifndef PERFGATE_PERFDATA_TALLY_H
#define PERFGATE_PERFDATA_TALLY_H

#include <stdint.h>

struct tally {
	uint64_t samples;
	uint64_t throttles;
	/* Of any kind. Those lost just before the end go unreported. */
	uint64_t lost_records;
};

/* Add the file or directory at @path. Returns NULL, or why it cannot be counted. */
const char *tally_add(struct tally *tally, const char *path);

#endif
