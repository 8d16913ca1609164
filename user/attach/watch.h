/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeping a running profiler's events bound. Functions that fail have told the user why. */
#ifndef PERFGATE_ATTACH_WATCH_H
#define PERFGATE_ATTACH_WATCH_H

#include "attach/subjects.h"
#include "util/deadline.h"

#define WATCH_INTERVAL_NS (50 * NS_PER_MS)

struct bound_event {
	__u64 id;
	int gate_fd;
	/* As at the last scan that found it. */
	uint64_t lost;
	bool mapped;
	/* The latest scan found it. */
	bool found;
};

/* The events that the profiler opened later, and how long they can have gone without a gate. */
struct ungated {
	uint64_t events;
	uint64_t longest_ns;
	uint64_t total_ns;
};

struct watch {
	struct subjects *subjects;
	struct binding *binding;
	/* In order of id. */
	struct {
		struct bound_event *items;
		size_t count;
	} bound;
	/* When the last scan began, so that any event which it missed is younger; or 0. */
	uint64_t scanned_at;
	/* When the last ungated interval ended. */
	uint64_t bound_at;
	struct ungated ungated;
	bool told_of_bpf_output, told_of_unwinding;
};

/* Fail unless every event in @scan can be gated, and keep the probes from spoiling any. */
int watch_check(const struct watch *watch, const struct scan *scan);
/* Bind the events that are new, and let go of those that the profiler has closed. */
int watch_update(struct watch *watch);
/* Let go of all, so that the profiler sees everything again. It may be called twice. */
void watch_end(struct watch *watch);

#endif
