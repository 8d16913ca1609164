/* SPDX-License-Identifier: GPL-2.0-only */
/* Adding up samples in bins of time, so that a page does not grow with the recording's length. */
#ifndef PERFGATE_VIEWER_BINS_H
#define PERFGATE_VIEWER_BINS_H

#include "viewer/profile.h"

#define BINS_MAX 500
/* Bins are widened to stay within this many cells, but only while there are more than BINS_FEW. */
#define BINS_MAX_CELLS 200000
#define BINS_FEW 50

struct bin_event {
	int32_t bin, event;
};

struct bins {
	/* The first sample's time, and how long after it the last sample or wait ends. */
	uint64_t start_ns, span_ns;
	/* 1, 2 or 5 times a power of ten. */
	uint64_t width_ns;
	/* At least 1. */
	size_t count;
	/* Of struct profile_cell, whose group is a bin. The value is the weight. */
	struct keys cells;
	/* Of struct bin_event. The value is the number of samples. */
	struct keys samples;
};

/* Fill in a zeroed @bins from the samples of @profile, which may be in any order. */
void bins_make(struct bins *bins, const struct profile *profile);
void bins_free(struct bins *bins);

#endif
