/* SPDX-License-Identifier: GPL-2.0-only */
/* Counting the records in a perf.data. */
#ifndef PERFGATE_RECORDING_TALLY_H
#define PERFGATE_RECORDING_TALLY_H

#include <stdint.h>

struct tally {
	uint64_t samples;
	uint64_t throttles;
	/* The kernel reports losses as they end; perf adds each event's total as it closes. */
	uint64_t lost_in_stream;
	uint64_t lost_in_totals;
};

/* Add the file or directory at @path. Returns NULL, or why it cannot be counted. */
const char *tally_add(struct tally *tally, const char *path);

uint64_t tally_lost(const struct tally *tally);

#endif
