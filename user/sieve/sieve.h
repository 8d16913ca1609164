/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The sieve stands between perf and the disk, and keeps what belongs to slow windows. It is
 * a process of its own, so that it finishes the files whatever becomes of perfgate.
 * Functions that fail have told the user why.
 */
#ifndef PERFGATE_SIEVE_SIEVE_H
#define PERFGATE_SIEVE_SIEVE_H

#include <jansson.h>

#include "gate/gate.h"
#include "perf/sieve_args.h"
#include "util/child_wait.h"

struct sieve_config {
	const char *output;
	/* For people to read. */
	const char *triggers;
	uint64_t slower_than_ns;
	/* One in this many of the faster windows is kept too, unless it is 0. */
	uint32_t typical;
	bool scope_all;
	const struct build_id_plan *build_ids;
	/* The socket of the gate's name. The sieve closes it, as the name must not outlive perfgate. */
	int listener;
	/* For each wait for the sieve. */
	struct wait_rules *rules;
};

/* The two processes share this memory. */
struct sieve_report {
	/* As given to sieve_begin(). */
	uint64_t period_ns;
	uint64_t kept_windows, lost_windows;
	/* Those of the kept that were fast. */
	uint64_t typical_windows;
	uint64_t kept_samples;
	/* Samples that passed the gate, but fell in a fast window; found perf's buffer full; or found the backlog full. */
	uint64_t discarded_samples, lost_samples, unheld_samples;
	uint64_t throttles, lost_records;
	uint64_t bytes, spilled_bytes;
	/* Of all windows, at the end. */
	uint64_t median_ns;
	/* The errno of a failed write; or what is wrong with perf's stream, as a literal that both processes have. */
	int error;
	const char *problem;
	/* When the sieve last listed the open windows; and a time up to which perf has sent every record. */
	uint64_t surveyed, sent_before;
};

struct sieve;

/* It touches no file until it is told to begin. *@input is for perf's stdout, and to be closed. */
struct sieve *sieve_start(const struct sieve_config *config, struct gate *gate, int *input);
/* Once perf has written its header. Unless @period_ns is 0, durations are lower bounds, good to that. */
int sieve_begin(struct sieve *sieve, uint64_t period_ns);
/* Readable if it has failed, and can keep no more. */
int sieve_trouble_fd(const struct sieve *sieve);
struct sieve_report *sieve_report(const struct sieve *sieve);

/* Windows that are open end now. Call it before perf is stopped. */
void sieve_stop(struct sieve *sieve);
/* Once perf has exited, wait until the samples and windows are written. */
int sieve_finish(struct sieve *sieve, uint64_t lost_samples);
/* After that, have it write the totals, with the members of @more among them, fill perf's cache and exit. */
int sieve_conclude(struct sieve *sieve, const json_t *more);
/* Kill it if it still runs. */
void sieve_free(struct sieve *sieve);

#endif
