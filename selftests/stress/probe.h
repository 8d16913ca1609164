/* SPDX-License-Identifier: GPL-2.0-only */
/* In a header, since each file has its own spot() for its breakpoints. */
#ifndef STRESS_PROBE_H
#define STRESS_PROBE_H

#include "stress.h"

#define HITS 3

/* Hit the breakpoint, here or in @worker. All is dropped by @gate, or kept if that is negative. */
static inline void probe(struct event *event, struct worker *worker, int gate)
{
	long before = gate < 0 ? 0 : gate_dropped(gate);
	int kept = worker ? samples_by(worker, event, HITS) : samples_of(event, HITS);
	long dropped = gate < 0 ? 0 : gate_dropped(gate) - before;

	check(gate < 0 || !kept, "a sample came through a shut gate");
	check(kept + dropped == HITS, "%d kept and %ld dropped of %d overflows raised", kept,
	      dropped, HITS);
	count(BALANCED, HITS);
	count(KEPT, kept);
	count(DROPPED, dropped);
}

#endif
