/* SPDX-License-Identifier: GPL-2.0-only */
/* Which of a profiler's events need a gate, and which cannot have one. */
#ifndef PERFGATE_ENGINE_EVENT_H
#define PERFGATE_ENGINE_EVENT_H

#include "engine/engine.h"

struct events {
	struct event_facts *items;
	size_t count;
};

int event_inspect(const struct gate *gate, int event_fd, struct event_facts *event);

/* Before @gate is loaded, for the two below. */
void event_prepare_listing(struct gate *gate);
/* Add an entry for each event descriptor of @pid, without taking any. */
int event_list(const struct gate *gate, pid_t pid, struct events *events);
int event_list_tasks(const struct gate *gate, int event_fd, struct task_list *tasks);

bool event_is_bpf_output(const struct event_facts *event);
/* Counting and dummy events write no samples. */
bool event_samples(const struct event_facts *event);

/* Fail if gating @event would give a wrong profile. @names is what the user called the events. */
int event_check(const struct event_facts *event, const struct engine *engine, const char *names);
/* The same for an event that @profiler is using already. It names the engines that would do. */
int event_check_running(const struct event_facts *event, const struct engine *engine,
			const char *profiler);

/* Fail if the filter that walks stacks cannot gate @event, whatever the engine. */
int event_check_for_walks(const struct event_facts *event, const struct gate *gate,
			  const char *names);
int event_check_running_for_walks(const struct event_facts *event, const struct gate *gate,
				  const char *profiler);

/* Its driver unwinds before any gate, so dropping a sample saves little. */
bool event_unwinds_early(const struct event_facts *event);
void event_warn_of_unwinding(void);

/* Keep the probes of @gate from spoiling what @event records, from now on. */
void event_tell_probes(const struct event_facts *event, const struct gate *gate);

#endif
