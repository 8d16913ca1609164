/* SPDX-License-Identifier: GPL-2.0-only */
/* perfgate record */
#ifndef PERFGATE_RECORD_RECORD_H
#define PERFGATE_RECORD_RECORD_H

#include "engine/engine.h"
#include "profiler/perf_args.h"

struct record_config {
	struct strings spans;
	bool scope_all;
	bool off;
	bool dry_run;
	/* Each of these is NULL or 0 if it was not given. */
	const char *name;
	const char *summary;
	const struct engine *engine;
	uint64_t duration_ns;
	char *const *command;
	struct perf_args perf;
};

/* Returns the wait status that perfgate should end with. */
int record_run(const struct record_config *config);

#endif
