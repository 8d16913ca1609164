/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Whom a running profiler records, and so who may open windows. Functions that
 * fail have told the user why.
 */
#ifndef PERFGATE_ATTACH_SUBJECTS_H
#define PERFGATE_ATTACH_SUBJECTS_H

#include "attach/profiler.h"
#include "gating/gating.h"

struct subjects {
	const struct profiler *profiler;
	/* The processes that have a recorded thread, and how the first events follow tasks. */
	struct target target;
	/* Without triggers nobody opens a window, so the functions below have nothing to do. */
	bool triggered;
	struct gating *gating;
};

/* Fill in the target from the profiler's first events. @scout is the gate that found them. */
int subjects_find(struct subjects *subjects, const struct gate *scout, const struct scan *scan);
/* Keep the profiler itself from opening windows. */
int subjects_exclude_profiler(const struct subjects *subjects);

/* Fail if the gate was not built for whom @event records. */
int subjects_check(const struct subjects *subjects, const struct event_facts *event);
/* Let those whom the events in @scan record open windows. */
int subjects_adopt(struct subjects *subjects, const struct scan *scan);

#endif
