/* SPDX-License-Identifier: GPL-2.0-only */
/* How often a recording's events sample, and so how closely they can time a call. */
#ifndef PERFGATE_RECORD_PERIOD_H
#define PERFGATE_RECORD_PERIOD_H

#include "gating/account.h"

/*
 * Find the longest that a running thread goes without a sample. Returns -1 after telling the user
 * why the events of @binding cannot find the calls that last @threshold_ns.
 */
int period_of_events(const struct binding *binding, uint64_t threshold_ns, uint64_t *period_ns);

/* Give the rate of the first hardware event, if there is one. @chosen: the user gave no rate. */
void period_add_to_account(struct account *account, const struct binding *binding, bool chosen);

#endif
