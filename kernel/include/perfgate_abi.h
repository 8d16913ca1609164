/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/* The series' ABI, for building against the headers of an unpatched kernel. */
#ifndef PERFGATE_ABI_H
#define PERFGATE_ABI_H

#include <linux/perf_event.h>

#ifndef PERF_EVENT_IOC_SET_SAMPLE_GATE
struct perf_event_sample_gate {
	__s32 map_fd;
	__u32 index;
	__s32 task_map_fd;
	__u32 flags;
};

#define PERF_EVENT_IOC_SET_SAMPLE_GATE _IOW('$', 64, struct perf_event_sample_gate)
#endif

#endif
