/* SPDX-License-Identifier: GPL-2.0-only */
/* How closely a recording's events can time a call that only its samples see. */
#ifndef PERFGATE_RECORD_PERIOD_H
#define PERFGATE_RECORD_PERIOD_H

#include "engine/engine.h"

/*
 * Find the longest that a running thread goes without a sample. Returns -1 after telling the user
 * why the events of @binding cannot find the calls that last @threshold_ns.
 */
int period_of_events(const struct binding *binding, uint64_t threshold_ns, uint64_t *period_ns);

#endif
