/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * --under with --slower-than and no trigger: one probe sees each call begin, and the walks see how
 * long it lasts. Functions that fail have told the user why.
 */
#ifndef PERFGATE_GATING_TIMED_CALLS_H
#define PERFGATE_GATING_TIMED_CALLS_H

#include "gating/account.h"
#include "gating/options.h"
#include "symbols/ranges.h"

/* A zeroed one is empty. */
struct timed_calls {
	/* By predicate: what the probe service knows it as. The options own the label. */
	struct span spans[MAX_PREDICATES];
	/* The code that a walk is to take for such a call's. */
	struct code_ranges ranges;
};

bool timed_calls_wanted(const struct gating_options *options);

/* Find the functions and ask for their probes, with no effect on the system. */
int timed_calls_plan(struct timed_calls *calls, const struct gating_options *options,
		     struct image_set *images, const struct target *target, struct probes *probes);
/* Before and after @gate is loaded. */
void timed_calls_configure(struct gate *gate);
int timed_calls_attach(struct gate *gate);
/* Once the gate is disarmed, report the calls that --typical has chosen and no sample has seen. */
void timed_calls_flush(struct gate *gate);
void timed_calls_add_to_account(struct account *account, const struct gate *gate);
void timed_calls_free(struct timed_calls *calls);

#endif
