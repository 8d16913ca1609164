/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's dealings with the sieve, under --windows and --slower-than. */
#ifndef PERFGATE_RECORD_SLOW_H
#define PERFGATE_RECORD_SLOW_H

#include "perf/perf.h"
#include "record/record.h"
#include "sieve/sieve.h"

struct slow {
	/* NULL in an ordinary recording, in which the functions below do nothing. */
	struct sieve *sieve;
	/* Readable when a signal has come. */
	int cancel_fd;
	/* The sieve's last survey before the last ping. */
	uint64_t pinged_after;
	uint64_t next_ping, next_line;
	bool line_shown;
};

/* These two tell the user why they fail. */
int slow_check(const struct record_config *config);
/* *@input is for perf's stdout and to be closed, or -1 if perf writes the file itself. */
int slow_start(struct slow *slow, const struct record_config *config, struct gate *gate,
	       int listener, int *input);

/* Keep perf's samples coming, and the live line true. @perf is NULL while it owes an answer. Returns when to call again. */
uint64_t slow_tick(struct slow *slow, struct perf *perf, const struct gate *gate);
void slow_erase_line(struct slow *slow);

#endif
