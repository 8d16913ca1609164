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
	/* The --label that follows each of the predicates, or NULL. */
	struct value *predicate_labels[MAX_PREDICATES];
	/* While parsing: how many spans came before the last predicate. */
	size_t spans_before_predicate;
	bool scope_all;
	bool off;
	bool dry_run;
	/* Windows are timed and listed. --slower-than and --label imply it. */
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
