/* SPDX-License-Identifier: GPL-2.0-only */
/* Compiling --if, --label and --key for each place where they are read. */
#ifndef PERFGATE_PROBE_READINGS_H
#define PERFGATE_PROBE_READINGS_H

#include "gate/gate.h"
#include "probe/arguments.h"
#include "probe/span.h"

/* What goes into the maps gate_readings and gate_globs. A zeroed one is empty. */
struct readings {
	/* Numbered from 1. Places whose lists are alike share them. */
	struct reading *items;
	size_t count;
	struct {
		struct glob_code *items;
		size_t count;
	} globs;
	/* As in struct settings. */
	bool has_values, labelled;
	uint8_t keyed_pairs;
};

/*
 * Add what @span reads from @arguments to the list that starts at *@first, which is 0 if it is
 * empty. Every span needs this at each place where it may open or close a window, even if it
 * has no values. On failure the user has been told why.
 */
int readings_add(struct readings *readings, uint16_t *first, const struct span *span,
		 const struct arguments *arguments);
/* Before @gate is loaded, and after. */
void readings_configure(const struct readings *readings, struct gate *gate);
int readings_load(const struct readings *readings, struct gate *gate);
void readings_free(struct readings *readings);

#endif
