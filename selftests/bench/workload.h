/* SPDX-License-Identifier: GPL-2.0-only */
/* What the workload and the benchmarks that drive it agree on. */
#ifndef PERFGATE_BENCH_WORKLOAD_H
#define PERFGATE_BENCH_WORKLOAD_H

/* A timed request is answered with the nanoseconds a turn in each of this many rounds. */
#define TIMED_ROUNDS 9
/* The length of the slow calls among paced ones, and the seconds between them. */
#define SLOW_US 10000
#define SLOW_EVERY 5

/* In shapes.S. */
void with_push(void);
void with_endbr64(void);
void with_sub(void);
void work(long ticks);
void seldom(long turns);
extern const unsigned long work_body[2];

#endif
