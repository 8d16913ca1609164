/* SPDX-License-Identifier: GPL-2.0-only */
/* What the BPF programs and the tool agree on. */
#ifndef PERFGATE_BPF_SHARED_H
#define PERFGATE_BPF_SHARED_H

#include <linux/perf_event.h>
#include <linux/types.h>

/* Shuts a gate whatever is open: Linux has at most 2^22 threads. */
#define SHUT_BIAS (1 << 30)

#define MAX_SYSCALLS 1024
#define MAX_CPUS 8192
#define MAX_CGROUPS 256
#define MAX_TARGETS 4096

enum role {
	/* Opens windows only in a system-wide recording. */
	ROLE_NONE,
	ROLE_RECORDED,
	/* The command before its exec, when it is still perfgate's code. */
	ROLE_STARTING,
	/* perfgate and perf. */
	ROLE_OWN,
};

enum span_kind {
	SPAN_FUNCTION = 1,
	SPAN_SYSCALL = 2,
};

struct thread_state {
	/* The thread word. Engines expect it first. */
	__s32 word;
	__u8 role;
	/* The span kinds that the thread is inside. */
	__u8 inside;
	/* The window was its parent's, and was counted there. */
	__u8 inherited;
	/* The stack pointer at the entry of the outermost gated function. */
	__u64 entry_sp;
};

enum counter {
	COUNT_OPENED,
	COUNT_CLOSED,
	COUNT_ABANDONED,
	/* Abandoned because the call was found to be over already. */
	COUNT_OVERRUN,
	/* Function calls that were entered, less those that were seen to end. */
	COUNT_UNFINISHED,
	/* The kernel had no storage for a thread. */
	COUNT_UNTRACKED,
	COUNT_COMPAT_SYSCALLS,
	COUNT_FILTER_DROPPED,
	NR_COUNTERS,
};

/* Fixed before loading, so that the verifier removes what is not used. */
struct settings {
	__u8 scope_all;
	__u8 system_wide;
	__u8 follow_children;
	__u8 syscalls[MAX_SYSCALLS];
};

/* Which tasks perf samples on a CPU. */
#define COVERS_ALL 1
#define COVERS_CGROUPS 2

/* Changed by the tool while the programs run. */
struct coverage {
	/* Windows open only while perf's events are enabled. */
	__u8 armed;
	__u8 any_cpu;
	__u8 cpus[MAX_CPUS];
};

struct target_key {
	/* In perfgate's pid namespace. */
	__u32 id;
	__u32 whole_process;
};

struct event_facts {
	__u64 config;
	__u64 period_or_freq;
	__u64 sample_type;
	/* Records that found its buffer full, so far. */
	__u64 lost;
	/* The id of the cgroup that it is limited to, or 0. */
	__u64 cgroup;
	__u32 type;
	__s32 cpu;
	__u8 freq;
	__u8 precise;
	__u8 aux;
	__u8 tracing;
	/* No hardware counter is behind it. The type cannot tell: the kernel rewrites it. */
	__u8 software;
};

#endif
