/* SPDX-License-Identifier: GPL-2.0-only */
/* A profiler that somebody else started. Functions that fail have told the user why. */
#ifndef PERFGATE_ATTACH_PROFILER_H
#define PERFGATE_ATTACH_PROFILER_H

#include "gate/gate.h"

struct profiler {
	pid_t pid;
	/* Readable once it has exited. */
	int pidfd;
	/* As in "perf[1234]". */
	char *name;
};

struct sampler {
	struct event_facts facts;
	/* Our copy, which keeps the event alive; -1 until it is borrowed. */
	int fd;
};

/* A profiler's sampling events at one moment, each once and in order of id. */
struct scan {
	struct sampler *items;
	size_t count;
	/* The mappings of all the events that it has descriptors for. */
	size_t mappings;
	bool has_bpf_output;
};

int profiler_open(struct profiler *profiler, pid_t pid);
void profiler_close(struct profiler *profiler);

/* Any loaded gate will do to look with. scan_free() is needed even after a failure. */
int profiler_scan(const struct profiler *profiler, const struct gate *gate, struct scan *scan);
/* Take a copy of each event, and leave out those that have been closed since. */
int profiler_borrow(const struct profiler *profiler, const struct gate *gate, struct scan *scan);
/* Close the copies, and keep the facts. */
void scan_let_go(struct scan *scan);
void scan_free(struct scan *scan);

/* For qsort() and bsearch(), on anything that starts with an event's id. */
int compare_event_ids(const void *a, const void *b);

#endif
