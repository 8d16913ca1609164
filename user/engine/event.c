// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <string.h>

#include "arch/arch.h"
#include "engine/event.h"
#include "gate/bpf_support.h"
#include "gate/skeleton.h"
#include "util/diag.h"
#include "util/perf_event.h"
#include "util/text.h"

#define MAX_WALKS 100

static int run_on(const struct bpf_program *program, int event_fd)
{
	__u64 argument = event_fd;
	int answer = program_run(program, &argument, sizeof(argument));

	if (answer < 0)
		return fail_bpf("inspect perf's events");
	if (answer) {
		errno = EPERM;
		return fail_bpf("read perf's events in the kernel");
	}
	return 0;
}

int event_inspect(const struct gate *gate, int event_fd, struct event_facts *event)
{
	struct programs *programs = gate_programs(gate);

	if (run_on(programs->progs.perfgate_inspect, event_fd))
		return -1;
	*event = programs->bss->inspected;
	return 0;
}

void event_prepare_listing(struct gate *gate)
{
	bpf_program__set_autoload(gate_programs(gate)->progs.perfgate_list_tasks, true);
	bpf_program__set_autoload(gate_programs(gate)->progs.perfgate_list_events, true);
}

/* The listing program recognises an event by its file operations, which it learns from this one. */
static int show_an_event(const struct gate *gate)
{
	int trial __close = perf_event_open_trial(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	struct event_facts unused;

	return trial < 0 ? fail_bpf("open a perf event") : event_inspect(gate, trial, &unused);
}

int event_list(const struct gate *gate, pid_t pid, struct events *events)
{
	struct programs *programs = gate_programs(gate);
	struct bytes output __cleanup(bytes_free) = {};
	const struct event_facts *listed;
	int link __close = -1;

	if (!programs->bss->event_operations && show_an_event(gate))
		return -1;
	link = iterator_open(programs->progs.perfgate_list_events, pid);
	if (link < 0 || iterator_run(link, &output))
		return fail_bpf("list the profiler's events");
	listed = (const void *)output.at;
	for (size_t i = 0; i < output.size / sizeof(*listed); i++)
		list_add(events, listed[i]);
	return 0;
}

int event_list_tasks(const struct gate *gate, int event_fd, struct task_list *tasks)
{
	struct programs *programs = gate_programs(gate);
	__u32 index = 0;

	for (int walk = 0; walk < MAX_WALKS; walk++) {
		if (run_on(programs->progs.perfgate_list_tasks, event_fd))
			return -1;
		if (bpf_map_lookup_elem(bpf_map__fd(programs->maps.listed_tasks), &index, tasks))
			return fail_bpf("read the list of recorded threads");
		if (tasks->complete && tasks->count <= MAX_LISTED_TASKS)
			return 0;
	}
	return fail("cannot list the recorded threads: they are too many, or end too fast\n"
		    "  profile whole CPUs or a cgroup instead (-a, -G)");
}

static bool is_software(const struct event_facts *event, __u64 config)
{
	return event->type == PERF_TYPE_SOFTWARE && event->config == config;
}

bool event_is_bpf_output(const struct event_facts *event)
{
	return is_software(event, PERF_COUNT_SW_BPF_OUTPUT);
}

bool event_samples(const struct event_facts *event)
{
	if (event->aux || event_is_bpf_output(event))
		return true;
	return event->period_or_freq && !is_software(event, PERF_COUNT_SW_DUMMY);
}

/* x86's cores: "cpu", or "cpu_core" and the like. The clocks' PMU is "cpu_clock". */
static bool is_on_x86_core(const struct event_facts *event)
{
	return !event->software && (!strcmp(event->pmu, "cpu") || text_after(event->pmu, "cpu_"));
}

static bool may_use_bts(const struct event_facts *event)
{
	return is_on_x86_core(event) && !event->freq && event->period_or_freq == 1 &&
	       arch_may_batch_branches(event->type, event->config);
}

/* AMD's cores hand their precise events to IBS. Arm's, and software, accept the flag and ignore it. */
static bool uses_pebs(const struct event_facts *event)
{
	return event->precise && is_on_x86_core(event);
}

static bool uses_ibs(const struct event_facts *event)
{
	return text_after(event->pmu, "ibs_");
}

/* Where intel_pmu_hw_config() lets the counter rearm itself, so that samples pile up unseen. */
static bool batches_pebs(const struct event_facts *event)
{
	return uses_pebs(event) && !event->freq && !event->wakes_by_samples;
}

/* Fail if no engine at all could gate @event. */
static int check_for_any_engine(const struct event_facts *event, const char *names)
{
	if (event->aux || event_is_bpf_output(event))
		return fail(
			"cannot gate the AUX or bpf-output event in '%s': its data does not come from overflows\n"
			"  record it with perf itself, and gate a sampling event such as cycles",
			names);
	if (event->sample_type & PERF_SAMPLE_READ)
		return fail(
			"cannot gate '%s': reading counters in samples (:S) charges the shut time to the next sample\n"
			"  no engine can; leave out :S, so that each event samples for itself",
			names);
	if (event->defers_stacks)
		return fail(
			"cannot gate the deferred call chains of '%s': the kernel writes them later, past the gate\n"
			"  leave out 'defer', in --call-graph or in perf's configuration",
			names);
	/* -F is no way out: most of Intel's named events carry a period, which only -c overrides. */
	if (batches_pebs(event))
		return fail(
			"cannot gate the precise event with a fixed period in '%s': its samples may be written in batches\n"
			"  give perf --no-buffering, so that each sample interrupts; or leave out :p",
			names);
	if (may_use_bts(event))
		return fail("cannot gate every branch in '%s': BTS writes its samples in batches\n"
			    "  use a period above 1",
			    names);
	return 0;
}

int event_check(const struct event_facts *event, const struct engine *engine, const char *names)
{
	if (check_for_any_engine(event, names))
		return -1;
	if (event->tracing && !engine->gates_tracepoints)
		return fail(
			"the %s engine cannot gate the tracepoint or probe event in '%s'\n"
			"  load the module (modprobe perfgate), boot a patched kernel, or choose cpu-clock",
			engine->name, names);
	return 0;
}

/* What keeps @engine from gating an event that is in use, and from letting go of it; or NULL. */
static const char *obstacle(const struct event_facts *event, const struct engine *engine)
{
	bool holds_signals = engine->comes_first || (engine->is_program && !event->program_is_late);

	if (event->tracing && !engine->gates_tracepoints)
		return "it samples a tracepoint or a probe";
	if (event->inherit && !engine->binds_late)
		return "its events are inherited, unlike those of perf record --no-inherit or -a";
	if (event->signals && !holds_signals)
		return "it is driven by signals, which dropped samples would still send";
	if (event->has_program && !event->has_buffer && !engine->comes_first)
		return "it takes its samples in a BPF program";
	if (event->has_program && engine->is_program)
		return "its events have a BPF filter or a gate already";
	return NULL;
}

int event_check_running(const struct event_facts *event, const struct engine *engine,
			const char *profiler)
{
	const char *why = obstacle(event, engine);
	char *ways __free = NULL;

	if (check_for_any_engine(event, profiler))
		return -1;
	if (!why)
		return 0;
	for (size_t i = 0; i < nr_engines; i++) {
		char *earlier = ways;

		if (obstacle(event, engines[i]))
			continue;
		ways = xformat("%s\n  --engine %s can: %s", earlier ?: "", engines[i]->name,
			       engines[i]->how_to_get);
		free(earlier);
	}
	return fail("the %s engine cannot gate %s: %s%s", engine->name, profiler, why, ways ?: "");
}

/* The filter is given the event's own call graph, and cannot tell where that was cut. */
static int check_kernel_stack(const struct event_facts *event, const struct gate *gate)
{
	if (!gate_settings(gate)->walks_kernel_stack ||
	    !(event->sample_type & PERF_SAMPLE_CALLCHAIN) || event->max_stack >= MAX_KERNEL_FRAMES)
		return 0;
	return fail(
		"--under kernel:FUNC needs the whole kernel stack, and the call graphs end after %d frames\n"
		"  leave out the depth in --call-graph fp,N or max-stack=N",
		event->max_stack);
}

int event_check_for_walks(const struct event_facts *event, const struct gate *gate,
			  const char *names)
{
	if (!event->tracing)
		return check_kernel_stack(event, gate);
	return fail(
		"--under cannot gate the tracepoint or probe event in '%s': no filter sees its samples\n"
		"  choose another event, or use --in with the module or a patched kernel",
		names);
}

int event_check_running_for_walks(const struct event_facts *event, const struct gate *gate,
				  const char *profiler)
{
	const char *why = obstacle(event, &bpf_engine);

	if (!why)
		return check_kernel_stack(event, gate);
	return fail("--under cannot gate %s: %s\n"
		    "  use perfgate record, or --in with the module or a patched kernel",
		    profiler, why);
}

bool event_unwinds_early(const struct event_facts *event)
{
	return (uses_pebs(event) || uses_ibs(event)) &&
	       (event->sample_type & PERF_SAMPLE_CALLCHAIN);
}

void event_warn_of_unwinding(void)
{
	diag_warn(
		"a precise or IBS event's stack is unwound before the gate, so dropping it saves little\n"
		"  choose an event such as cycles, without :p");
}

void event_tell_probes(const struct event_facts *event, const struct gate *gate)
{
	if (event->branch_call_stack)
		gate_programs(gate)->data_gate->gate_state.branch_call_stack = true;
}
