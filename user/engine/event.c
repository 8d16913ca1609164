// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>

#include "engine/event.h"
#include "gate/kernel.h"
#include "gate/programs.h"
#include "util/diag.h"

/* The event select and unit mask of "branch instructions retired". */
#define INTEL_RAW_BRANCHES 0x00c4

int event_inspect(const struct gate *gate, int event_fd, struct event_facts *event)
{
	struct programs *programs = gate_programs(gate);
	__u64 argument = event_fd;
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = &argument, .ctx_size_in = sizeof(argument));

	if (bpf_prog_test_run_opts(bpf_program__fd(programs->progs.perfgate_inspect), &run))
		return kernel_explain("inspect perf's events");
	if (run.retval) {
		errno = EPERM;
		return kernel_explain("read perf's events in the kernel");
	}
	*event = programs->bss->inspected;
	return 0;
}

static bool is_software(const struct event_facts *event, __u64 config)
{
	return event->type == PERF_TYPE_SOFTWARE && event->config == config;
}

bool event_samples(const struct event_facts *event)
{
	if (event->aux || is_software(event, PERF_COUNT_SW_BPF_OUTPUT))
		return true;
	return event->period_or_freq && !is_software(event, PERF_COUNT_SW_DUMMY);
}

static bool may_use_bts(const struct event_facts *event)
{
	if (event->software || event->freq || event->period_or_freq != 1)
		return false;
	/* On a hybrid CPU the upper half names the PMU. */
	if (event->type == PERF_TYPE_HARDWARE)
		return (__u32)event->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
	return (event->type == PERF_TYPE_RAW || event->type >= PERF_TYPE_MAX) &&
	       (__u16)event->config == INTEL_RAW_BRANCHES;
}

static bool is_precise(const struct event_facts *event)
{
	/* Software events accept the flag and ignore it. */
	return event->precise && !event->software;
}

int event_check(const struct event_facts *event, const struct engine *engine, const char *names)
{
	if (event->aux || is_software(event, PERF_COUNT_SW_BPF_OUTPUT))
		return fail(
			"cannot gate the AUX or bpf-output event in '%s': its data does not come from overflows\n"
			"  record it with perf itself, and gate a sampling event such as cycles",
			names);
	if (event->sample_type & PERF_SAMPLE_READ)
		return fail(
			"cannot gate '%s': reading counters in samples (:S) charges the shut time to the next sample\n"
			"  leave out :S, so that each event samples for itself",
			names);
	if (is_precise(event) && !event->freq)
		return fail(
			"cannot gate the precise event with a fixed period in '%s': its samples may be written in batches\n"
			"  use -F instead of -c, or leave out :p",
			names);
	if (may_use_bts(event))
		return fail("cannot gate every branch in '%s': BTS writes its samples in batches\n"
			    "  use a period above 1",
			    names);
	if (event->tracing && !engine->gates_tracepoints)
		return fail(
			"the %s engine cannot gate the tracepoint or probe event in '%s'\n"
			"  load the module (modprobe perfgate), boot a patched kernel, or choose cpu-clock",
			engine->name, names);
	return 0;
}

bool event_unwinds_early(const struct event_facts *event)
{
	return is_precise(event) && (event->sample_type & PERF_SAMPLE_CALLCHAIN);
}
