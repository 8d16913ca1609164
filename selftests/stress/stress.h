/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef STRESS_H
#define STRESS_H

#include "kernel/include/perfgate_abi.h"
#include "selftests/abi/sample_gate_bpf.h"
#include "selftests/abi/sample_gate_event.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define MAX_CPUS 4

enum counter {
	ROUNDS,
	BINDS,
	STEPS,
	BALANCED,
	KEPT,
	DROPPED,
	LOST,
	NR_COUNTERS
};

/* main.c. Each round is a process, and @tally is its scenario's shared row. */
extern long *tally;
extern const char *compat_path;

static inline void count(enum counter counter, long n)
{
	__atomic_add_fetch(&tally[counter], n, __ATOMIC_RELAXED);
}

/* system.c */
extern int nr_cpus;

__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);
double now(void);
void write_file(const char *path, const char *text);
void system_prepare(void);
void check_no_warning(void);
void check_no_leak(void);

#define check(condition, ...) ((condition) ? (void)0 : fail(__VA_ARGS__))

static inline long below(long limit)
{
	return random() % limit;
}

/* engine.c. Without @module_path, the engine is the patch. */
extern const char *module_path;

void module_load(void);
int module_unload(void);
void engine_open(void);
void engine_close(void);
int engine_fd(int event_fd);
int try_bind(int event_fd, const struct perf_event_sample_gate *arg);
int must_bind(int event_fd, const struct perf_event_sample_gate *arg);
int try_share(int event_fd, int gate);
void must_share(int event_fd, int gate);
long gate_dropped(int gate);

/* maps.c */
int make_btf(void);
int make_map(enum bpf_map_type type, enum value_type value, int flags);
struct perf_event_sample_gate shut_maps(void);

/* load.c: a process that raises overflows until it is stopped. */
enum source {
	BREAKPOINT,
	PAGE_FAULT,
	TIMER_TRACEPOINT,
	CPU_CLOCK,
	KERNEL_WATCHPOINT,
};

enum upheaval {
	CALM,
	STORM,
	HOTPLUG,
};

#define EXEC_ARGUMENT "--exit"

struct perf_event_attr source_attr(enum source source);
/* It sets thread words from -1 to 1 in @task_map. */
void load_start(enum source source, enum upheaval upheaval, int task_map);
long load_progress(void);
void load_stop(void);

/* One round of each scenario. */
void round_task(void);
void round_interrupt(void);
void round_clock(void);
void round_nmi(void);
void round_storm(void);
void round_hotplug(void);
void round_throttle(void);
void round_orders(void);
void round_sharing(void);
void round_reload(void);
void round_fail_nth(void);
void round_failslab(void);
void round_random(void);
void round_compat(void);

#endif
