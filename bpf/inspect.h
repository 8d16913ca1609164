/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tool learns of a perf event from inside the kernel. */
#ifndef PERFGATE_BPF_INSPECT_H
#define PERFGATE_BPF_INSPECT_H

#include <linux/perf_event.h>
#include <linux/types.h>

struct event_facts {
	__u64 id;
	__u64 config;
	__u64 period_or_freq;
	__u64 sample_type;
	/* Records that found its buffer full, so far. */
	__u64 lost;
	/* The id of the cgroup that it is limited to, or 0. */
	__u64 cgroup;
	__u32 type;
	__s32 cpu;
	/* The number that it was found under. */
	__s32 fd;
	/* How often its buffer is mapped through it. */
	__u32 mappings;
	__u8 freq;
	__u8 precise;
	__u8 aux;
	__u8 tracing;
	/* No hardware counter is behind it. The type cannot tell: the kernel rewrites it. */
	__u8 software;
	/* It follows a task, rather than all that runs on a CPU. */
	__u8 per_task;
	/* And that task's new threads and children get copies of it. */
	__u8 inherit;
	/* An overflow sends SIGIO or SIGTRAP, or counts towards PERF_EVENT_IOC_REFRESH's limit. */
	__u8 signals;
	__u8 has_buffer;
	__u8 has_program;
	/* On this kernel those signals go out whatever a BPF program answers. */
	__u8 program_is_late;
	/* Its user stacks are written later, on the way out of the kernel. */
	__u8 defers_stacks;
	/* Its buffer keeps the newest records, and is paused while it is read. */
	__u8 overwrites;
	/* It leaves out user code, or the kernel's. */
	__u8 excludes;
	/* Its reader is woken after a number of samples, and not of bytes. */
	__u8 wakes_by_samples;
	/* The processor keeps a call stack for it, by watching each call and return. */
	__u8 branch_call_stack;
	/* How many frames its call graphs have at most. */
	__u16 max_stack;
	/* The start of the name of the PMU that took it, which may not be the one that was asked. */
	char pmu[16];
};

#define MAX_LISTED_TASKS 8192

/* In the caller's pid namespace. */
struct task_ids {
	__u32 tid;
	__u32 pid;
};

/* The tasks that an event and its inherited copies follow. Some may be there twice. */
struct task_list {
	/* Above MAX_LISTED_TASKS if they did not fit. */
	__u32 count;
	/* False if a copy went away under the walk. */
	__u32 complete;
	struct task_ids items[MAX_LISTED_TASKS];
};

#endif
