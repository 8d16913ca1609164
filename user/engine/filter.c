// SPDX-License-Identifier: GPL-2.0-only
/* The bpf engine: an overflow filter, for kernels with nothing of ours in them. */
#include <bpf/bpf.h>
#include <errno.h>
#include <sys/ioctl.h>

#include "engine/engine.h"
#include "gate/skeleton.h"

static int filter_of(const struct gate *gate)
{
	const struct programs *programs = gate_programs(gate);

	return bpf_program__fd(gate_settings(gate)->has_predicates
				       ? programs->progs.perfgate_under
				       : programs->progs.perfgate_filter);
}

/* Not libbpf's attach, which enables the event, nor a link, which would die with us. */
static int filter_bind(const struct gate *gate, int event_fd, int *gate_fd)
{
	*gate_fd = -1;
	return ioctl(event_fd, PERF_EVENT_IOC_SET_BPF, filter_of(gate)) ? -errno : 0;
}

/* The link keeps the event alive, and leaves the filter in copies inherited meanwhile. */
static int filter_link(const struct gate *gate, int event_fd, int *gate_fd)
{
	*gate_fd = bpf_link_create(filter_of(gate), event_fd, BPF_PERF_EVENT, NULL);
	return *gate_fd < 0 ? -errno : 0;
}

const struct engine bpf_engine = {
	.name = "bpf",
	.cost = 2000,
	.needs = "only the gate",
	.way_out = "boot Linux 6.1 or later with CONFIG_BPF_EVENTS",
	.how_to_get = "it needs nothing more",
	.is_program = true,
	.bind = filter_bind,
	.bind_revocably = filter_link,
};
