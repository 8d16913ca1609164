/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tool and the programs change while the programs run. */
#ifndef PERFGATE_BPF_SHARED_STATE_H
#define PERFGATE_BPF_SHARED_STATE_H

#include "windows.h"

#define MAX_CPUS 8192
#define MAX_CGROUPS 256

/* Which tasks perf samples on a CPU: all, or those of the cgroups in gate_cgroups. 0 for none. */
#define COVERS_ALL 1
#define COVERS_CGROUPS 2

struct state {
	/* perf's events are enabled. No window opens before that. */
	__u8 armed;
	/* An event records the call stack that the processor keeps in its branch records (LBR). */
	__u8 branch_call_stack;
	/* COVERS_* for the CPUs taken together, and for each. */
	__u8 any_cpu;
	__u8 cpus[MAX_CPUS];
	/* The windows that belong to the whole gate, not to one thread. */
	struct window windows[NR_OPENERS];
	struct window_labels labels;
	/* How many windows with a key are open under --scope all. */
	__u64 keyed_windows;
	/* Always zero. A new entry starts as a copy of it, being too large for a program's stack. */
	struct keyed_window blank_keyed_window;
	/* Counts the application's calls, as sample_disable does where app_direct is set. */
	__u64 app_count;
	/* When the last survey of open windows began, and the depth of perfgate's pid namespace. */
	__u64 survey_time;
	__u32 pid_level;
	/* The recorded tasks that are living, and all that there have been. */
	__s64 listed_tasks;
	__u64 ever_listed;
};

#endif
