/* SPDX-License-Identifier: GPL-2.0-only */
/* How a running target is sampled: by events on its own tasks, or on every CPU. */
#ifndef PERFGATE_RECORD_SAMPLING_H
#define PERFGATE_RECORD_SAMPLING_H

#include "perf/perf_args.h"

enum sampling {
	SAMPLING_CHOSEN,
	SAMPLING_PER_TASK,
	SAMPLING_PER_CPU,
};

/* Functions that fail return -1, and have told the user why. */
int sampling_parse(const char *value, enum sampling *sampling);
int sampling_check(enum sampling wanted, const struct perf_args *args, const struct target *target);

/* Where the choice is free: why the running @target is better sampled on every CPU; or NULL. */
const char *sampling_why_per_cpu(const struct perf_args *args, const struct target *target);

#endif
