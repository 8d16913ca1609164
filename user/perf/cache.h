/* SPDX-License-Identifier: GPL-2.0-only */
/* perf's build-id cache, which keeps a copy of each binary under its id. */
#ifndef PERFGATE_PERF_CACHE_H
#define PERFGATE_PERF_CACHE_H

#include <limits.h>

#include "perfdata/build_ids.h"

/* An option of perf itself, which goes before its subcommand. */
#define CACHE_OPTION "--buildid-dir"

struct perf_cache {
	/* Borrowed. */
	char *perf;
	char directory[PATH_MAX];
};

/* @directory is CACHE_OPTION's value, or NULL. Returns 0, or -1 after telling the user why. */
int perf_cache_find(struct perf_cache *cache, char *perf, const char *directory);

bool perf_cache_has(const struct perf_cache *cache, const struct binary *binary);
/* Add those of @binaries that it lacks, if they can still be found. Warns if it cannot be written. */
void perf_cache_add(const struct perf_cache *cache, const struct binary *binaries, size_t count);

#endif
