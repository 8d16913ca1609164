/* SPDX-License-Identifier: GPL-2.0-only */
/* Where perf's samples go. Operations that fail return -1 or NULL, and have told the user why. */
#ifndef PERFGATE_RECORD_SINK_H
#define PERFGATE_RECORD_SINK_H

#include "gating/gating.h"
#include "perf/perf.h"
#include "record/record.h"

/* Each kind starts a structure of its own with this, which free() releases. */
struct sink {
	const struct sink_ops *ops;
	const struct record_config *config;
	/* The sink counts the samples in it. */
	struct account account;
	/* Readable if the sink has failed; -1 if it cannot fail by itself. */
	int trouble_fd;
};

struct sink_ops {
	/* Check that @config can work, and add the perf options that the sink needs. */
	struct sink *(*create)(struct record_config *config);
	/* Start perf on @target, writing to the sink. All waits for either follow @rules. */
	struct perf *(*start)(struct sink *sink, struct gating *gating, const struct target *target,
			      struct wait_rules *rules);
	/* perf's events are bound, and about to be enabled. */
	int (*begin)(struct sink *sink);
	/* Undo start(), once its perf has been killed. */
	void (*cancel)(struct sink *sink);
	/* Before each wait. Returns when to call again. It must not wait itself. */
	uint64_t (*serve)(struct sink *sink, struct perf *perf, bool perf_is_enabled);
	/* Stop perf, finish the files, and fill in the account. */
	int (*finish)(struct sink *sink, struct perf *perf, const struct binding *binding);
	/* Once the account is complete: store it with the samples, and free the rest. May be NULL. */
	int (*conclude)(struct sink *sink);
};

/* perf writes the file itself. */
extern const struct sink_ops file_sink;
/* perf writes to the sieve, which keeps the slow windows: --slower-than and --windows. */
extern const struct sink_ops sieve_sink;

#endif
