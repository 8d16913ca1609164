/* SPDX-License-Identifier: GPL-2.0-only */
/* What the tool learns of a perf event from inside the kernel. */
#ifndef PERFGATE_BPF_INSPECT_H
#define PERFGATE_BPF_INSPECT_H

#include <linux/perf_event.h>
#include <linux/types.h>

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
