/* SPDX-License-Identifier: GPL-2.0-only */
/* An engine makes perf events obey a gate. Functions that fail have told the user why. */
#ifndef PERFGATE_ENGINE_ENGINE_H
#define PERFGATE_ENGINE_ENGINE_H

#include "gate/gate.h"

struct engine {
	const char *name;
	/* Rough instructions for each dropped sample. The cheapest engine that works is chosen. */
	unsigned int cost;
	/* What it needs, as doctor says it. */
	const char *needs;
	/* The errno with which binding fails where it is absent, and what that means. */
	int absent_errno;
	const char *why_absent;
	/* The way out if it fails; and how to get it, for a user whom another engine has refused. */
	const char *way_out, *how_to_get;
	bool gates_tracepoints;
	/* Whether a binding reaches the threads that inherited the event earlier. */
	bool binds_late;
	/* Whether it drops an overflow before the event's BPF program, limit and signals. */
	bool comes_first;
	/* Whether it takes the event's one place for a BPF program. */
	bool is_program;
	/*
	 * Bind without enabling. Returns 0 or -errno, and sets *@gate_fd if the
	 * binding lasts only as long as a descriptor.
	 */
	int (*bind)(const struct gate *gate, int event_fd, int *gate_fd);
	/* The same, but it always sets *@gate_fd. */
	int (*bind_revocably)(const struct gate *gate, int event_fd, int *gate_fd);
	/* Bind under the descriptor of an earlier binding. Returns 0 or -errno. It may be NULL. */
	int (*share)(int gate_fd, int event_fd);
};

/* Each engine by its name, and then the table of them all. */
extern const struct engine
#define ENGINE(name) (name##_engine),
#include "engine/engines.h"
#undef ENGINE
	*const engines[];
extern const size_t nr_engines;

/* One engine, and the events that it has bound to one gate. */
struct binding {
	const struct engine *engine;
	struct gate *gate;
	/* Most often one. Owned by the gate, unless they are of binding_add_revocably(). */
	struct ints gate_fds;
	struct ints events;
	/* Samples dropped by the bindings that have since been revoked. */
	uint64_t dropped;
	/* Samples lost by the revocably bound events, which the caller counts. */
	uint64_t lost;
};

/* "patch, module or bpf", to be freed. */
char *engine_names(void);
/* The engine called @name. */
const struct engine *engine_find(const char *name);

/* Use @wanted; or, if the user named none, the cheapest engine that works. */
int binding_init(struct binding *binding, struct gate *gate, const struct engine *wanted);
/* Predicates are decided in the bpf engine's filter, which then joins any other engine. */
bool binding_needs_filter(const struct binding *binding);
/* On success the binding owns @event_fd. */
int binding_add(struct binding *binding, int event_fd);
/*
 * Bind until the descriptor that this returns is revoked, or perfgate dies. Where the
 * kernel allows, that is @gate_fd, which is an earlier result or -1.
 */
int binding_add_revocably(struct binding *binding, int event_fd, int gate_fd);
/* @gate_fds is sorted. */
void binding_revoke_all_but(struct binding *binding, const struct ints *gate_fds);
uint64_t binding_dropped(const struct binding *binding);
/* Samples that passed the gate and found the buffer full. */
uint64_t binding_lost(const struct binding *binding);
/* Stop the events at once, as a stalled perf would leave them sampling. */
void binding_disable(const struct binding *binding);
/* Were samples lost by an --overwrite buffer, which is never full but pauses while it is read? */
bool binding_lost_in_pauses(const struct binding *binding);
/* Undo every binding_add(). */
void binding_cancel(struct binding *binding);
void binding_free(struct binding *binding);

#endif
