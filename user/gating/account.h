/* SPDX-License-Identifier: GPL-2.0-only */
/* The counts and warnings with which every gate ends. */
#ifndef PERFGATE_GATING_ACCOUNT_H
#define PERFGATE_GATING_ACCOUNT_H

#include <jansson.h>

#include "engine/engine.h"
#include "gating/overhead.h"
#include "perfdata/tally.h"
#include "trigger/triggers.h"

/* A zeroed one is empty. */
struct account {
	/* Whoever holds the samples fills in this part. */
	struct tally tally;
	/* The paths of those that hold samples or windows. */
	struct strings files;
	/* Some of the output could not be read back, so the tally is unknown. */
	bool uncounted;
	/* Of the windows' durations, or 0 if they were not timed. */
	uint64_t median_ns;
	/* A warning, if windows opened and it knows why the output is empty all the same. */
	char *why_empty;
	/* Further lines for the account, and further keys for the summary. */
	struct strings lines;
	json_t *details;

	/* gating_finish() fills in the rest. */
	const char *engine;
	bool has_only_predicates;
	/* The overhead is that of each call, and not of each window. */
	bool times_calls;
	struct window_counts windows;
	uint64_t dropped;
	uint64_t lost;
	struct overhead_figures overhead;
};

/* Count a file that perf has finished. */
void account_add_file(struct account *account, const char *path);
/* Warn that the samples in @path cannot be counted. */
void account_give_up(struct account *account, const char *path, const char *reason);
/* Merge @details, which it takes over, into the summary. */
void account_add_details(struct account *account, json_t *details);
void account_free(struct account *account);

/* "BEFORE COUNT NOUNs AFTER" */
struct counted_doubt {
	uint64_t count;
	const char *before, *noun, *after;
};

/* Unless the count is 0. */
void warn_of_count(const struct counted_doubt *doubt);

/* Take the gate's counts once perf has ended, and warn of what makes the profile doubtful. */
void account_close(struct account *account, const struct binding *binding,
		   const struct triggers *triggers, const struct probes *probes);
void account_print(const struct account *account);
/* All that have been given so far, as a JSON array. */
json_t *account_warnings(void);
/* On failure the user has been told why. */
int account_write_summary(const struct account *account, const char *path);

#endif
