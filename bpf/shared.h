/* SPDX-License-Identifier: GPL-2.0-only */
/* What the BPF programs and the tool agree on. */
#ifndef PERFGATE_BPF_SHARED_H
#define PERFGATE_BPF_SHARED_H

#include <linux/types.h>

/* Shuts a gate whatever is open: Linux has at most 2^22 threads. */
#define SHUT_BIAS (1 << 30)

#define MAX_SYSCALLS 1024
#define MAX_CPUS 8192
#define MAX_CGROUPS 256
#define MAX_TARGETS 4096
#define MAX_PAIRS 8

/* Point 2N is the --from of pair N, and the next is its --to. A set of points is a bit mask. */
#define MAX_POINTS (2 * MAX_PAIRS)

/* In a program that the tool copies, the constant that it replaces with a set of points. */
#define POINTS_PLACEHOLDER 0x706f696e

/* The value of sample_disable. perfgate.h knows this layout, so it can only grow. */
struct gate_word {
	__s32 value;
	/* The windows that the application has opened here directly. It wraps. */
	__u32 app_windows;
	/* By which the application knows the map. */
	__u64 token;
};

/* Each can have a window of its own open. */
enum opener {
	/* All that --in names. */
	OPENER_SPANS,
	OPENER_APP,
	/* The user's BPF program. */
	OPENER_PROGRAM,
	OPENER_PAIRS,
	NR_OPENERS = OPENER_PAIRS + MAX_PAIRS,
};

/* It was open in the parent at a fork, and is counted there. */
#define WINDOW_INHERITED 1
#define WINDOW_OPEN 2
/* It belongs to no thread. */
#define WINDOW_SHARED 4
#define WINDOW_FLAG_BITS 3

struct window {
	/* 0 while it is shut. Above the flags is its start, if windows are timed. */
	__u64 state;
	/* Who opened it: the process id, then the thread id. */
	__u64 owner;
};

static inline __u64 window_start(__u64 state)
{
	return state >> WINDOW_FLAG_BITS;
}

struct window_record {
	__u64 state, owner;
	/* 0 if it is still open. */
	__u64 end;
	__u32 opener;
	__u32 abandoned;
	char thread[16];
};

#define BUCKETS_PER_DOUBLING 16
#define NR_BUCKETS 1024

struct durations {
	__u64 buckets[NR_BUCKETS];
};

static inline __u32 duration_bucket(__u64 ns)
{
	__u64 doublings = 0;

	/* By arithmetic that clang cannot see through: the verifier would follow every branch. */
	for (int shift = 32; shift; shift /= 2) {
		__u64 room = ((__u64)BUCKETS_PER_DOUBLING << shift) - 1 - ns;

		asm volatile("" : "+r"(room));
		room = (room >> 63) * shift;
		ns >>= room;
		doublings += room;
	}
	return (doublings * BUCKETS_PER_DOUBLING + ns) % NR_BUCKETS;
}

/* The shortest duration in @bucket. */
static inline __u64 bucket_start(__u32 bucket)
{
	__u32 doublings = bucket / BUCKETS_PER_DOUBLING;

	if (!doublings)
		return bucket;
	return (__u64)(BUCKETS_PER_DOUBLING + bucket % BUCKETS_PER_DOUBLING) << (doublings - 1);
}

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
	PROBE_UNWIND_JUMP = 1 << 0,
	/* The same, but the last instruction is a ret. */
	PROBE_UNWIND_RET = 1 << 1,
	/* The instruction after a call. */
	PROBE_AFTER_CALL = 1 << 2,
	PROBE_ENTRY = 1 << 3,
	PROBE_RETURN = 1 << 4,
	/* A tail call to an unknown place. */
	PROBE_INDIRECT_TAIL_CALL = 1 << 5,
	/* A switch to another fiber. */
	PROBE_FIBER_SWITCH = 1 << 6,
	PROBE_APP_BEGIN = 1 << 7,
	PROBE_APP_END = 1 << 8,
	/* The rest describe the instruction: a ret with no operand, and one that the kernel emulates. */
	PROBE_ON_RET = 1 << 9,
	PROBE_ON_EMULATED = 1 << 10,
};

/* All that one probe does. */
struct probe_job {
	/* Bits of enum probe_action, for --in and --app. */
	__u16 actions;
	/* The points that it is. */
	__u16 points;
	/* The FUNC%return points for whose function it is each of these. */
	__u16 returned, entry, returns, tail_call;
};

/*
 * A probe knows where it is in its page, however the file was loaded. Probes
 * that differ in job and agree in that go in different sets.
 */
#define PROBE_SLOTS 4096
#define MAX_PROBE_SETS 16
#define MAX_PROBE_JOBS 256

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
	/* Its calls of perfgate_begin() that have not ended. */
	__u32 app_depth;
	/* The stack pointer at the entry of the outermost gated function. */
	__u64 entry_sp;
	/* Likewise for the outermost gated kernel function, or 0. */
	__u64 kernel_frame;
	/* As at the entry, since SS_AUTODISARM hides it from us while a handler runs. */
	struct signal_stack signal_stack;
	struct window windows[NR_OPENERS];
	/* For each FUNC%return point, the stack pointer at the outermost call's entry, or 0. */
	__u64 call_sp[MAX_POINTS];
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
	/* Abandoned because --from came again. */
	COUNT_RESTARTED,
	/* A call of the application was given up, as others kept changing the count. */
	COUNT_APP_CONTENDED,
	/* A slow window found no room in the ring. */
	COUNT_RECORDS_LOST,
	/* Hits of probes on user code, by whether the instruction took a single step. */
	COUNT_EMULATED_HITS,
	COUNT_STEPPED_HITS,
	NR_COUNTERS,
};

struct syscall_job {
	__u16 entry_points, return_points;
	/* Whether --in names it. */
	__u16 gated;
	__u16 used;
};

/* Fixed before loading, so that the verifier removes what is not used. */
struct settings {
	__u8 scope_all;
	__u8 system_wide;
	__u8 follow_children;
	__u8 kernel_functions;
	/* A jump may lead to a probed entry, so a second hit need not be a new call. */
	__u8 entries_repeat;
	__u8 nr_pairs;
	__u8 app;
	/* The application changes sample_disable itself, and is the only trigger. */
	__u8 app_direct;
	__u8 user_program;
	__u8 has_probes;
	/* The kernel lets a probe's program set registers; the processor has shadow stacks. */
	__u8 sets_registers, shadow_stacks;
	/* Windows are timed, and those that last this long are reported. */
	__u8 timed;
	__u64 slower_than;
	/* The points that are a user function's return. */
	__u16 return_points;
	struct syscall_job syscalls[MAX_SYSCALLS];
	__u8 job_numbers[MAX_PROBE_SETS * PROBE_SLOTS];
	struct probe_job jobs[MAX_PROBE_JOBS];
	/* For each place in a page where a trap may leave a thread: 1 + how far back the probe is. */
	__u8 probe_distances[PROBE_SLOTS];
};

/* Which tasks perf samples on a CPU. */
#define COVERS_ALL 1
#define COVERS_CGROUPS 2

/* What changes while the programs run. */
struct state {
	/* Windows open only while perf's events are enabled. */
	__u8 armed;
	__u8 any_cpu;
	__u8 cpus[MAX_CPUS];
	/* The windows that belong to no thread. */
	struct window windows[NR_OPENERS];
	/* Stands in for sample_disable in counting the application's calls, unless app_direct. */
	__u64 app_count;
	/* When the last survey began, and the depth of its caller's pid namespace. */
	__u64 survey_time;
	__u32 pid_level;
};

struct target_key {
	/* In perfgate's pid namespace. */
	__u32 id;
	__u32 whole_process;
};

#endif
