/* SPDX-License-Identifier: GPL-2.0-only */
/* The sieve's own process. */
#ifndef PERFGATE_SIEVE_WORKER_H
#define PERFGATE_SIEVE_WORKER_H

#include "gate/survey.h"
#include "sieve/sieve.h"

/*
 * What perfgate sends, in this order. FINISH comes once perf is gone. The worker answers each
 * with a byte. After the last it fills perf's cache, and exits. EOF on the socket implies all but BEGIN.
 */
enum worker_order {
	WORKER_BEGIN = 1,
	WORKER_STOP,
	WORKER_FINISH,
	WORKER_CONCLUDE,
};

struct worker_setup {
	const struct sieve_config *config;
	struct gate *gate;
	struct survey *survey;
	struct sieve_report *report;
	/* perf's output; perfgate's orders; and a pipe to close when nothing more can be kept. */
	int input, orders, trouble;
	/* A file in which perfgate leaves a JSON object, to be added to the totals. */
	int totals;
};

/* Returns when perf's output has ended and the files are finished. */
void worker_run(struct worker_setup setup);

#endif
