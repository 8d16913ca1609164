/* SPDX-License-Identifier: GPL-2.0-only */
/* How the benchmarks record, and what they read from a recording. */
#ifndef PERFGATE_BENCH_RECORDING_H
#define PERFGATE_BENCH_RECORDING_H

#include "child.h"

/* One event everywhere, with or without a PMU. Build ids only make the end slower. */
#define PERF "perf record --no-bpf-event -B -e cpu-clock -o perf.data"
#define PERFGATE \
	"./perfgate record --summary summary.json --sampling per-task -B -e cpu-clock -o perf.data"
/* Seldom, where the switch is measured and not the samples. */
#define SELDOM "-F 97"
#define OFTEN "-F 9973"
#define DWARF "--call-graph dwarf -m 8M"
/* After -p, a command that says when the recording has begun, and ends it with its input. */
#define UNTIL_FINISHED "-- ./workload"

/* A count from the last summary. */
long account(const char *group, const char *key);
void expect_windows(long count);
void expect(bool holds, const char *what);
double file_mb(const char *path);
void remove_recording(void);
/* The share of perf.data's samples with @function, or @other if not NULL, in their stacks. */
double share_under(const char *function, const char *other);

/* The sum of the peak resident sizes of perfgate's own processes, so far. */
double peak_mb(void);
/* The same at the last look before @perfgate ends. */
double finish_with_peak_mb(struct child *perfgate);

#endif
