/* SPDX-License-Identifier: GPL-2.0-only */
/* What the user asks of a gate, under whichever profiler. */
#ifndef PERFGATE_GATING_OPTIONS_H
#define PERFGATE_GATING_OPTIONS_H

#include "engine/engine.h"
#include "trigger/spans.h"
#include "unwind/predicates.h"

struct gating_options {
	struct spans spans;
	struct predicates predicates;
	bool scope_all;
	bool off;
	bool dry_run;
	/* Windows are timed and listed. --slower-than implies it. */
	bool windows;
	/* Each of these is NULL or 0 if it was not given. */
	const char *name;
	const char *summary;
	const struct engine *engine;
	uint64_t duration_ns, slower_than_ns;
	uint32_t typical;
	double max_overhead;
};

#endif
