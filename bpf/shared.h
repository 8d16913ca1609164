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
	/* perfgate, perf, and a thread that is exiting. */
	ROLE_EXCLUDED,
};

enum span_kind {
	SPAN_FUNCTION = 1,
	SPAN_SYSCALL = 2,
	SPAN_KERNEL = 4,
};

/* What a probe on user code does. One probe may do several, in this order. */
enum probe_action {
	/* The end of a longjmp or an unwinding, with the new stack pointer loaded. */
	PROBE_LANDED = 1 << 0,
	/* The same, but the last instruction is a ret. */
	PROBE_LANDING = 1 << 1,
	/* The instruction after a call. */
	PROBE_RETURNED = 1 << 2,
	PROBE_ENTRY = 1 << 3,
	PROBE_RETURN = 1 << 4,
	/* A tail call to an unknown place. */
	PROBE_LEAP = 1 << 5,
	/* A switch to another fiber. */
	PROBE_SWITCH = 1 << 6,
};

/*
 * A probe knows where it is in its page, however the file was loaded. Probes
 * that differ in action and agree in that go in different sets.
 */
#define PROBE_SLOTS 4096
#define MAX_PROBE_SETS 16

#define MAX_SKIPPED_NOPS 2

/*
 * The length of the nop that starts with these four bytes, if it is one that gets
 * no probe; else 0. Some kernels turn a probe on the 5-byte one into a call.
 */
static inline __u32 skipped_nop_length(__u32 code)
{
	if (code == 0x00441f0f)
		return 5;
	if (code == 0x1f0f2e66)
		return 10;
	return code == 0x0f2e6666 ? 11 : 0;
}

struct signal_stack {
	__u64 start;
	__u64 size;
};

/* In place of a stack pointer: nothing is above it, so the call is never over. */
#define NEVER_RETURNS (~0ULL)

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
	/* Likewise for the outermost gated kernel function, or 0. */
	__u64 kernel_frame;
	/* As at the entry, since SS_AUTODISARM hides it from us while a handler runs. */
	struct signal_stack signal_stack;
};

enum counter {
	COUNT_OPENED,
	COUNT_CLOSED,
	COUNT_ABANDONED,
	/* Abandoned because the call was found to be over already. */
	COUNT_OVERRUN,
	/* Ended at a tail call, as the return could not have been seen. */
	COUNT_CUT_SHORT,
	COUNT_FIBER_SWITCHES,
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
	__u8 kernel_functions;
	/* A jump may lead to a probed entry, so a second hit need not be a new call. */
	__u8 entries_repeat;
	__u8 syscalls[MAX_SYSCALLS];
	__u8 probe_actions[MAX_PROBE_SETS * PROBE_SLOTS];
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
