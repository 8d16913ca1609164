/* SPDX-License-Identifier: GPL-2.0-only */
/* What the programs keep for each thread, in task storage. */
#ifndef PERFGATE_BPF_SHARED_THREADS_H
#define PERFGATE_BPF_SHARED_THREADS_H

#include "calls.h"
#include "windows.h"

enum role {
	/* Not a target: it opens windows only in a system-wide recording. */
	ROLE_NONE,
	ROLE_RECORDED,
	/* The command before its exec, while it still runs perfgate's code. */
	ROLE_STARTING,
	/* Never opens a window: perfgate, perf, and any thread that is exiting. */
	ROLE_EXCLUDED,
};

enum span_kind {
	SPAN_FUNCTION = 1,
	SPAN_SYSCALL = 2,
	SPAN_KERNEL = 4,
};

struct signal_stack {
	__u64 start;
	__u64 size;
};

/* The entry_sp of a call that cannot return. No stack pointer is above it, so it never ends. */
#define NEVER_RETURNS (~0ULL)

struct thread_state {
	/* The thread word, which engines add to the gate word. They expect it first. */
	__s32 word;
	/* An enum role. */
	__u8 role;
	/* Mask of the span kinds that the thread is inside. */
	__u8 inside;
	/* Its CPU time is the target's: it was recorded or, system-wide, it has met a trigger. */
	__u8 time_counts;
	/* The outermost gated function is known to have been left where no probe saw it. */
	__u8 left_unseen;
	/* How many of its calls of perfgate_begin() have had no perfgate_end() yet. */
	__u32 app_depth;
	/* BYSTANDER_BIAS has been taken from its word. */
	__u32 is_selected;
	/* How many windows with a key it has open. */
	__u64 keyed_windows;
	/* The stack pointer at the entry of the outermost gated function. */
	__u64 entry_sp;
	/* Where that call returns to, or 0 if it is not known. */
	__u64 return_address;
	/* Likewise for the outermost gated kernel function, or 0. */
	__u64 kernel_frame;
	/* It has passed a PROBE_SWITCH_BY_LANDING, and not yet the landing. */
	__u64 is_switching;
	/* Saved at the function's entry, since SS_AUTODISARM clears it while a handler runs. */
	struct signal_stack signal_stack;
	struct window windows[NR_OPENERS];
	/* For OPENER_UNDER. */
	struct seen_call call;
	/* For each FUNC%return point, the stack pointer at the outermost call's entry, or 0. */
	__u64 call_sp[MAX_POINTS];
	/* Its time on a CPU and waiting for one, when they were last collected. */
	__u64 ran_ns, waited_ns;
	/* In a main thread: ever_listed, when its process last gained a recorded thread. */
	__u64 last_listed;
};

/* Of the recorded tasks. */
struct task_census {
	__u32 living;
	/* Those inside a system call that starts a task; and the children that keep one there. */
	__u32 cloning, in_vfork;
};

#define MAX_TARGETS 4096

/* Names a thread or a process that is to be given a role. */
struct target_key {
	/* In perfgate's pid namespace. */
	__u32 id;
	__u32 whole_process;
};

#endif
