/* SPDX-License-Identifier: GPL-2.0-only */
/* What the gate needs of the kernel, and what to tell the user when it is missing. */
#ifndef PERFGATE_GATE_BPF_SUPPORT_H
#define PERFGATE_GATE_BPF_SUPPORT_H

#include <stdbool.h>
#include <sys/types.h>

#include "util/bytes.h"

struct bpf_program;

/* Fail unless tracing programs can be loaded. Call it before using libbpf. */
int require_bpf(void);

/* Keep libbpf's last warnings quiet until something fails, and then print them. */
void libbpf_log_keep(void);
void libbpf_log_print(void);

bool has_capability(int capability);

/* May a probe's program set the thread's registers, and so carry out the instruction? */
bool kernel_lets_probes_set_registers(void);
/* Does it know BPF_F_EARLY_FILTER, which our series adds? */
bool kernel_runs_filters_early(void);

/*
 * Can a filter read user memory? In Linux 6.1 to 6.1.35 and 6.2 to 6.3.9, that may take a lock
 * which the interrupted code holds. @version is as KERNEL_VERSION() makes it.
 */
bool version_reads_user_in_interrupts(uint32_t version);
/* Does a thread still have its memory at the sched_process_exit tracepoint? */
bool version_traces_exit_with_memory(uint32_t version);
/* The running kernel's, from its vDSO: distributions' release strings leave out the last number. */
uint32_t kernel_version(void);

/* Report that we cannot do @action, from errno and libbpf's log. Returns -1. */
int fail_bpf(const char *action);

/* Link an iterator program, over the task @tid or over all if that is 0. Returns -1 on failure. */
int iterator_open(const struct bpf_program *program, pid_t tid);
/* Run it once, and add what it writes to @output. Returns 0, or -1 with errno set. */
int iterator_run(int link, struct bytes *output);

/* The sum of the 64-bit counters at @index of a per-CPU array. */
uint64_t map_sum_over_cpus(int map, uint32_t index);

/* Run a raw tracepoint program once. Returns its answer, or -1 with errno set. */
int program_run(const struct bpf_program *program, const void *arguments, size_t size);

/* How often the kernel has skipped a program, to keep it from interrupting itself. */
uint64_t program_missed_runs(int program);

/* Wait until each overflow that has already read the gate's word is written. */
int wait_for_overflows(int word_map);

#endif
