/* SPDX-License-Identifier: GPL-2.0-only */
/* Which of a profiler's events need a gate, and which cannot have one. */
#ifndef PERFGATE_ENGINE_EVENT_H
#define PERFGATE_ENGINE_EVENT_H

#include "engine/engine.h"

int event_inspect(const struct gate *gate, int event_fd, struct event_facts *event);

/* Counting and dummy events write no samples. */
bool event_samples(const struct event_facts *event);

/* Fail if gating @event would give a wrong profile. @names is what the user called the events. */
int event_check(const struct event_facts *event, const struct engine *engine, const char *names);

/* Its driver unwinds before any gate, so dropping a sample saves little. */
bool event_unwinds_early(const struct event_facts *event);

#endif
