/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tool fixes before loading, so that the verifier removes the code that is not used. */
#ifndef PERFGATE_BPF_SHARED_SETTINGS_H
#define PERFGATE_BPF_SHARED_SETTINGS_H

#include "probes.h"

#define MAX_SYSCALLS 1024

/* What to do at one system call. */
struct syscall_job {
	/* Masks of the --from and --to points at its entry and at its return. */
	__u16 entry_points, return_points;
	/* Whether --in names it. */
	__u16 gated;
	/* Whether any of the above is set. */
	__u16 used;
	/* The first reading at its entry, and at its return. */
	__u16 entry_readings, return_readings;
};

struct settings {
	/* A window lets every thread's samples through, not only those of its own thread. */
	__u8 scope_all;
	__u8 system_wide;
	__u8 follow_children;
	/* The gate word holds BYSTANDER_BIAS. */
	__u8 selects_tasks;
	/* --in names a kernel function. */
	__u8 kernel_functions;
	/* A jump may lead to a probed entry, so a second hit need not be a new call. */
	__u8 entries_repeat;
	/* Of --from and --to. */
	__u8 nr_pairs;
	__u8 app;
	/* The application changes sample_disable itself, and is the only trigger. */
	__u8 app_direct;
	__u8 user_program;
	/* --under or --not-under is given, so every event needs the filter that walks stacks. */
	__u8 has_predicates;
	/* --under times calls with one probe. */
	__u8 times_calls;
	/* A predicate names a kernel function. */
	__u8 walks_kernel_stack;
	/* There are probes on user code. */
	__u8 has_probes;
	/* The kernel lets a probe's program set registers; the processor has shadow stacks. */
	__u8 sets_registers, shadow_stacks;
	/* Windows are timed, and those that last slower_than nanoseconds are reported. */
	__u8 timed;
	__u64 slower_than;
	/* One in this many windows is reported whatever it lasts, or none if 0. */
	__u32 typical, typical_seed;
	/* Windows may have labels. */
	__u8 labelled;
	/* Mask of the pairs that have --key. */
	__u8 keyed_pairs;
	/* --if, --label or --key is given. */
	__u8 has_values;
	/* Mask of the points that are a user function's return. */
	__u16 return_points;
	/* By system call number. */
	struct syscall_job syscalls[MAX_SYSCALLS];
	/* For each set and slot, an index into jobs; 0 where there is no probe. */
	__u8 job_numbers[MAX_PROBE_SETS * PROBE_SLOTS];
	struct probe_job jobs[MAX_PROBE_JOBS];
	/*
	 * For each slot at which a thread may seem to be during a probe's trap: bit N is set if
	 * such a probe lies N bytes before it. Probes in different pages may share a slot.
	 */
	__u16 probe_distances[PROBE_SLOTS];
};

#endif
