/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/* The module's ABI, and the series' for the headers of an unpatched kernel. */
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

#ifndef PERF_SAMPLE_GATE_SHARE
#define PERF_SAMPLE_GATE_SHARE (1U << 0)
#endif

/* For BPF_PROG_LOAD. Only the series has it. */
#ifndef BPF_F_EARLY_FILTER
#define BPF_F_EARLY_FILTER (1U << 24)
#endif

#define PERFGATE_DEVICE "/dev/perfgate"

/* The module cannot see an event close, so this many can join a gate in all its life. */
#define PERFGATE_MAX_EVENTS 4096

struct perfgate_bind {
	__s32 event_fd;
	struct perf_event_sample_gate gate;
};

/* On the device. It returns what PERF_EVENT_IOC_SET_SAMPLE_GATE does. */
#define PERFGATE_IOC_BIND _IOW('$', 65, struct perfgate_bind)

#endif
