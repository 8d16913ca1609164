/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The gate in the kernel: the counters ("words") that triggers change and engines
 * read, and the BPF object that holds them. Functions that fail have told the user why.
 */
#ifndef PERFGATE_GATE_GATE_H
#define PERFGATE_GATE_GATE_H

#include <stdint.h>
#include <sys/types.h>

#include "bpf/inspect.h"
#include "bpf/shared/counters.h"
#include "bpf/shared/durations.h"
#include "bpf/shared/settings.h"
#include "bpf/shared/state.h"
#include "bpf/shared/threads.h"
#include "bpf/shared/word.h"
#include "util/target.h"

struct bpf_object;
struct bpf_program;
struct gate;

struct gate_config {
	/* With triggers, the gate is shut outside their windows. */
	bool triggered;
	/* With @triggered: the one trigger is the probe of --under, which leaves the gate open. */
	bool times_calls;
	bool scope_all;
	bool off;
	/* gate_mark() will be needed, as some of the threads are running already. */
	bool running_target;
	/* The gate is shut to all but the recorded tasks, so the events may be on whole CPUs. */
	bool selects_tasks;
	/* It records a command, whose descendants the account must know of. */
	bool has_command;
	/* Windows are timed, and those that last this long are reported. */
	bool timed;
	uint64_t slower_than_ns;
	/* So is one in this many of the others, unless it is 0. */
	uint32_t typical;
};

struct window_counts {
	uint64_t opened;
	uint64_t closed;
	uint64_t abandoned;
};

/* Between opening and loading, triggers choose their programs and settings. */
struct gate *gate_open(const struct gate_config *config, const struct target *target);
int gate_load(struct gate *gate);
void gate_free(struct gate *gate);

/* To be changed only before loading. */
struct settings *gate_settings(const struct gate *gate);
int gate_word_map(const struct gate *gate);
int gate_thread_map(const struct gate *gate);
/* Have @object, which is yet to be loaded, use the gate's maps in place of its own. */
int gate_share_maps(const struct gate *gate, struct bpf_object *object);
/* Unique on this machine for as long as the gate lives. */
uint32_t gate_id(const struct gate *gate);
/* A random number in the word's map, by which an application checks that it has the right one. */
uint64_t gate_token(const struct gate *gate);

/* Attach a tracepoint program for the gate's life. */
int gate_attach(struct gate *gate, struct bpf_program *program);
/* Keep @fd open for the gate's life. It holds a probe or a binding that the gate relies on. */
void gate_hold(struct gate *gate, int fd);
/* Close one of those. */
void gate_release(struct gate *gate, int fd);
/* Like gate_hold(), for a program from outside the skeleton, whose missed runs then count. */
void gate_hold_program(struct gate *gate, int fd);
const struct ints *gate_held(const struct gate *gate);

/* Windows open only while the gate is armed. */
void gate_arm(struct gate *gate, bool armed);

/* Once it is off and this has returned, no sample is still being written. */
int gate_switch(struct gate *gate, bool on);
bool gate_is_on(const struct gate *gate);
bool gate_was_ever_on(const struct gate *gate);

/* Call it every second or so, as the application's own count of windows wraps. */
void gate_tick(struct gate *gate);
/* To be freed. */
uint64_t *gate_count_each_cpu(const struct gate *gate, enum counter counter);
uint64_t gate_count(const struct gate *gate, enum counter counter);
/* Of probes on user code, by the recorded tasks. */
uint64_t gate_probe_hits(const struct gate *gate);
struct window_counts gate_windows(const struct gate *gate);
/* How often the kernel skipped one of the programs. */
uint64_t gate_missed_runs(const struct gate *gate);

#endif
