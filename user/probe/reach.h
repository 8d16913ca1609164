/* SPDX-License-Identifier: GPL-2.0-only */
/* Which processes get the breakpoints. The gate holds every descriptor that is opened here. */
#ifndef PERFGATE_PROBE_REACH_H
#define PERFGATE_PROBE_REACH_H

#include "gate/gate.h"

/* A zeroed one has no probes. */
struct reach {
	/* Of the events in tracefs. */
	struct ints ids;
	/* Every process that maps a probed file has them. */
	bool everywhere;
	/* Otherwise these threads have, through these perf events; and their heirs, if inherited. */
	struct ints threads, thread_events;
	bool inherited;
};

/* Put the probes of the event @id into perfgate. Returns a perf event, or -1 with errno set. */
int reach_add_event(struct reach *reach, struct gate *gate, int id);
/*
 * Put all the probes into those tasks of @target that lack them. Unless they are then everywhere,
 * a task that is born meanwhile may have none. On failure the user has been told why.
 */
int reach_target(struct reach *reach, struct gate *gate, const struct target *target);
/* Call this once the ids of the threads reached so far may have gone to other tasks. */
void reach_forget_threads(struct reach *reach);
bool reach_is_empty(const struct reach *reach);
void reach_free(struct reach *reach);

/* Can probes follow a target's children without trapping every process that maps the file? */
bool reach_can_follow_children(void);

#endif
