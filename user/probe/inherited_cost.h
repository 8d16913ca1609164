/* SPDX-License-Identifier: GPL-2.0-only */
/* What the target pays for inheriting the probes' events, timed on threads of our own. */
#ifndef PERFGATE_PROBE_INHERITED_COST_H
#define PERFGATE_PROBE_INHERITED_COST_H

#include "engine/engine.h"

/* Each returns nanoseconds, or 0 if it cannot be timed. */

/* A context switch that has to stop and start the events of @binding, beyond one that swaps them. */
uint64_t inherited_cost_of_switch(const struct binding *binding);
/* Making a perf event for the probes' event @id, as each new task does. */
uint64_t inherited_cost_of_event(int id);

#endif
