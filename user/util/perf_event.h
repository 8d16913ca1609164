/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFGATE_UTIL_PERF_EVENT_H
#define PERFGATE_UTIL_PERF_EVENT_H

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Open a disabled event. Returns its descriptor, or -1 with errno set. */
static inline int perf_event_open_disabled(struct perf_event_attr attr, pid_t pid, int cpu)
{
	attr.size = sizeof(attr);
	attr.disabled = 1;
	return (int)syscall(SYS_perf_event_open, &attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/* A sampling event on the caller, to try out what the kernel can do. */
static inline int perf_event_open_trial(__u32 type, __u64 config)
{
	struct perf_event_attr attr = {
		.type = type,
		.config = config,
		.sample_period = 1000000,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};

	return perf_event_open_disabled(attr, 0, -1);
}

#endif
