/* SPDX-License-Identifier: GPL-2.0-only */
/* perf's options when it writes to the sieve. */
#ifndef PERFGATE_PERF_SIEVE_ARGS_H
#define PERFGATE_PERF_SIEVE_ARGS_H

#include "perf/cache.h"
#include "perf/perf_args.h"

/* What perf would do about build ids if it wrote the file itself. */
struct build_id_plan {
	bool listed, cached;
	/* Even the binaries that no sample needs. */
	bool cache_all;
	struct perf_cache cache;
};

/* Fail, telling the user why, if one cannot work. @cause is the option that asks for the sieve. */
int sieve_args_check(const struct perf_args *args, const char *cause);
/* Add the options that the sieve needs: times, context switches and blocked stacks. */
int sieve_args_add(struct perf_args *args);
/* Read that from the options and perf's configuration. */
int sieve_args_build_ids(const struct perf_args *args, struct build_id_plan *plan);

#endif
