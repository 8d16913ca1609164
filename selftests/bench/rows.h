/* SPDX-License-Identifier: GPL-2.0-only */
/* Each prints its tables. docs/performance.md has the methods. */
#ifndef PERFGATE_BENCH_ROWS_H
#define PERFGATE_BENCH_ROWS_H

#include "figure.h"
#include "recording.h"
#include "workload.h"

/* What "flat" and "linear" allow for noise. */
#define SLACK 1.2

void bench_switch(void);
void bench_window(void);
void bench_purity(void);
void bench_syscall(void);
void bench_real(void);
void bench_startup(void);
void bench_scale(void);
void bench_soak(void);
void bench_keep_up(void);
void bench_redis(void);
void bench_under(void);
void bench_one_probe(void);
void bench_walk(void);
void bench_estimate(void);

/* A private server, on the unix socket "socket". */
struct child *start_redis(void);
void stop_redis(struct child *server);
/* Its CPU nanoseconds for each pipelined GET, under @recorder unless that is NULL. */
double time_gets(const char *recorder, pid_t server, long gets);

#endif
