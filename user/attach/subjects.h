/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Whom a running profiler records, and so who may open windows. Functions that
 * fail have told the user why.
 */
#ifndef PERFGATE_ATTACH_SUBJECTS_H
#define PERFGATE_ATTACH_SUBJECTS_H

#include "attach/profiler.h"
#include "trigger/trigger.h"

struct subjects {
	const struct profiler *profiler;
	/* The processes that have a recorded thread, and how the first events follow tasks. */
	struct target target;
	struct triggers *triggers;
	struct gate *gate;
};

/* Fill in the target from the profiler's first events. @scout is the gate that found them. */
int subjects_find(struct subjects *subjects, const struct gate *scout, const struct scan *scan);
/* A gate for these subjects, yet to be loaded. */
struct gate *subjects_open_gate(struct subjects *subjects, const struct gate_config *config);
/* Attach the triggers to the loaded gate. */
int subjects_probe(struct subjects *subjects);

/* Fail if the gate was not built for whom @event records. */
int subjects_check(const struct subjects *subjects, const struct event_facts *event);
/* Let those whom the events in @scan record open windows. */
int subjects_adopt(struct subjects *subjects, const struct scan *scan);

#endif
