// SPDX-License-Identifier: GPL-2.0-only
/* The check in __perf_event_overflow(), on a kernel built with our series. */
#include <errno.h>
#include <sys/ioctl.h>

#include "engine/engine.h"
#include "perfgate_abi.h"

static int patch_bind(const struct gate *gate, int event_fd, int *gate_fd)
{
	struct perf_event_sample_gate request = {
		.map_fd = gate_word_map(gate),
		.task_map_fd = gate_thread_map(gate),
	};

	*gate_fd = ioctl(event_fd, PERF_EVENT_IOC_SET_SAMPLE_GATE, &request);
	return *gate_fd < 0 ? -errno : 0;
}

static int patch_share(int gate_fd, int event_fd)
{
	struct perf_event_sample_gate request = {
		.map_fd = gate_fd,
		.task_map_fd = -1,
		.flags = PERF_SAMPLE_GATE_SHARE,
	};

	return ioctl(event_fd, PERF_EVENT_IOC_SET_SAMPLE_GATE, &request) ? -errno : 0;
}

const struct engine patch_engine = {
	.name = "patch",
	.cost = 70,
	.needs = "a kernel with perfgate's series",
	.absent_errno = ENOTTY,
	.why_absent = "it has no sample gates",
	.way_out = "boot a kernel patched with perfgate's series, or use --engine bpf",
	.how_to_get = "boot a patched kernel",
	.gates_tracepoints = true,
	.binds_late = true,
	.comes_first = true,
	.bind = patch_bind,
	.bind_revocably = patch_bind,
	.share = patch_share,
};
