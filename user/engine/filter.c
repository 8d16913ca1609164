// SPDX-License-Identifier: GPL-2.0-only
/* The bpf engine: an overflow filter, for kernels with nothing of ours in them. */
#include <errno.h>
#include <sys/ioctl.h>

#include "engine/engine.h"
#include "gate/programs.h"

/* Not libbpf's attach, which enables the event, nor a link, which would die with us. */
static int filter_bind(const struct gate *gate, int event_fd, int *gate_fd)
{
	int filter = bpf_program__fd(gate_programs(gate)->progs.perfgate_filter);

	*gate_fd = -1;
	return ioctl(event_fd, PERF_EVENT_IOC_SET_BPF, filter) ? -errno : 0;
}

const struct engine bpf_engine = {
	.name = "bpf",
	.requirement = "boot Linux 6.1 or later with CONFIG_BPF_EVENTS",
	.bind = filter_bind,
};
