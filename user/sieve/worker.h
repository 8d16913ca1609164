/* SPDX-License-Identifier: GPL-2.0-only */
/* The sieve's own process. */
#ifndef PERFGATE_SIEVE_WORKER_H
#define PERFGATE_SIEVE_WORKER_H

#include "gate/survey.h"
#include "sieve/sieve.h"

/*
 * What perfgate sends, in this order. The worker answers the first two with a byte, and FINISH,
 * which comes once perf is gone, with its exit. EOF on the socket implies STOP and FINISH.
 */
enum worker_order {
	WORKER_BEGIN = 1,
	WORKER_STOP,
	WORKER_FINISH,
};

struct worker_setup {
	const struct sieve_config *config;
	struct gate *gate;
	struct survey *survey;
	struct sieve_report *report;
	/* perf's output; perfgate's orders; and a pipe to close when nothing more can be kept. */
	int input, orders, trouble;
};

/* Returns when perf's output has ended and the files are finished. */
void worker_run(struct worker_setup setup);

#endif
