/* SPDX-License-Identifier: GPL-2.0-only */
/* An engine makes perf events obey a gate. Functions that fail have told the user why. */
#ifndef PERFGATE_ENGINE_ENGINE_H
#define PERFGATE_ENGINE_ENGINE_H

#include "gate/gate.h"

struct engine {
	const char *name;
	/* Why it may be missing, and how to get it. */
	const char *requirement;
	bool gates_tracepoints;
	/* Whether a binding reaches the threads that inherited the event earlier. */
	bool binds_late;
	/*
	 * Bind without enabling. Returns 0 or -errno, and sets *@gate_fd if the
	 * binding lasts only as long as a descriptor.
	 */
	int (*bind)(const struct gate *gate, int event_fd, int *gate_fd);
};

extern const struct engine patch_engine, module_engine, bpf_engine;

/* One engine, and the events that it has bound to one gate. */
struct binding {
	const struct engine *engine;
	struct gate *gate;
	/* Owned by the gate. */
	struct ints gate_fds;
	struct ints events;
};

/* The engine called @name. */
const struct engine *engine_find(const char *name);

/* Try @wanted, or each engine in turn if it is NULL. */
int binding_init(struct binding *binding, struct gate *gate, const struct engine *wanted);
/* On success the binding owns @event_fd. */
int binding_add(struct binding *binding, int event_fd);
uint64_t binding_dropped(const struct binding *binding);
/* Samples that passed the gate and found the buffer full. */
uint64_t binding_lost(const struct binding *binding);
void binding_free(struct binding *binding);

#endif
