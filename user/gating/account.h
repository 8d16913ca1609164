/* SPDX-License-Identifier: GPL-2.0-only */
/* What a recording came to. */
#ifndef PERFGATE_GATING_ACCOUNT_H
#define PERFGATE_GATING_ACCOUNT_H

#include "engine/engine.h"
#include "gating/overhead.h"
#include "perfdata/tally.h"
#include "sieve/sieve.h"
#include "trigger/trigger.h"

/* The events that a running profiler opened, and how long they can have gone without a gate. */
struct ungated {
	uint64_t events;
	uint64_t longest_ns;
	uint64_t total_ns;
};

struct account {
	const char *engine;
	struct window_counts windows;
	uint64_t dropped;
	uint64_t lost;
	struct overhead_figures overhead;
	struct tally tally;
	size_t files;
	/* Some of the output could not be read back, so the tally is unknown. */
	bool uncounted;
	/* NULL unless the gate was attached to a running profiler. */
	const struct ungated *ungated;
	/* NULL unless windows were recorded. */
	const struct sieve_report *sifted;
};

/* Count a file that perf has finished. */
void account_add_file(struct account *account, const char *path);
/* Count what the sieve has written. */
void account_add_sifted(struct account *account, const struct sieve_report *sifted);
/* Warn that the samples in @path cannot be counted. */
void account_give_up(struct account *account, const char *path, const char *reason);
/* Take the gate's counts once perf has ended, and warn of what makes the profile doubtful. */
void account_close(struct account *account, const struct binding *binding,
		   const struct triggers *triggers);
void account_print(const struct account *account);

/* These two tell the user why they fail. */
int account_check_summary(const char *path, const char *output);
int account_write_summary(const struct account *account, const char *path);

#endif
