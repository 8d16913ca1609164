// SPDX-License-Identifier: GPL-2.0-only
/* Describe an event from its descriptor, which no system call does. */
#include "inspect.h"
#include "maps.h"

struct event_facts inspected;

/* Run by BPF_PROG_TEST_RUN, with one of the caller's perf event descriptors. */
SEC("raw_tp")
int perfgate_inspect(__u64 *args)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	struct file **files = BPF_CORE_READ(task, files, fdt, fd);
	struct perf_event_attr attr;
	struct perf_event *event;
	struct file *file;

	if (bpf_probe_read_kernel(&file, sizeof(void *), files + args[0]))
		return 1;
	event = BPF_CORE_READ(file, private_data);
	/* The attribute's first version is ABI, and holds all that is needed. */
	if (bpf_core_read(&attr, PERF_ATTR_SIZE_VER0, &event->attr))
		return 1;

	inspected = (struct event_facts){
		.type = attr.type,
		.config = attr.config,
		.period_or_freq = attr.sample_period,
		.sample_type = attr.sample_type,
		.freq = attr.freq,
		.precise = attr.precise_ip,
		.lost = BPF_CORE_READ(event, lost_samples.counter),
		.cpu = BPF_CORE_READ(event, cpu),
		.aux = attr.aux_output || BPF_CORE_READ(event, pmu, setup_aux),
		.software = BPF_CORE_READ(event, pmu, task_ctx_nr) == perf_sw_context,
		.tracing = !!BPF_CORE_READ(event, tp_event),
	};
	if (bpf_core_field_exists(event->cgrp))
		inspected.cgroup = BPF_CORE_READ(event, cgrp, css.cgroup, kn, id);
	return 0;
}
