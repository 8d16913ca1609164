// SPDX-License-Identifier: GPL-2.0-only
/* perfgate.ko, which hooks the functions that write samples. */
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>

#include "engine/engine.h"
#include "perfgate_abi.h"

/* Returns the ioctl's result, or -errno. */
static int ask_module(int event_fd, struct perf_event_sample_gate gate)
{
	struct perfgate_bind request = { .event_fd = event_fd, .gate = gate };
	int device __close = open(PERFGATE_DEVICE, O_RDONLY | O_CLOEXEC);
	int result = device < 0 ? -1 : ioctl(device, PERFGATE_IOC_BIND, &request);

	return result < 0 ? -errno : result;
}

static int module_bind(const struct gate *gate, int event_fd, int *gate_fd)
{
	struct perf_event_sample_gate request = {
		.map_fd = gate_word_map(gate),
		.task_map_fd = gate_thread_map(gate),
	};

	*gate_fd = ask_module(event_fd, request);
	return *gate_fd < 0 ? *gate_fd : 0;
}

static int module_share(int gate_fd, int event_fd)
{
	struct perf_event_sample_gate request = {
		.map_fd = gate_fd,
		.task_map_fd = -1,
		.flags = PERF_SAMPLE_GATE_SHARE,
	};

	return ask_module(event_fd, request);
}

const struct engine module_engine = {
	.name = "module",
	.cost = 200,
	.needs = "perfgate.ko (modprobe perfgate)",
	.absent_errno = ENOENT,
	.why_absent = "perfgate.ko is not loaded",
	.way_out = "load it (modprobe perfgate) with kernel.ftrace_enabled=1, or use --engine bpf",
	.how_to_get = "load it (modprobe perfgate)",
	.gates_tracepoints = true,
	.binds_late = true,
	.bind = module_bind,
	.bind_revocably = module_bind,
	.share = module_share,
};
