// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>

#include "doctor/trials.h"
#include "engine/event.h"
#include "gate/tasks.h"
#include "perf/perf.h"
#include "perf/perf_args.h"
#include "probe/reach.h"
#include "trigger/trial.h"
#include "gate/bpf_support.h"
#include "unwind/walker.h"
#include "util/diag.h"
#include "util/perf_event.h"

int trial_engine(struct gate *gate, const struct engine *engine)
{
	struct binding binding __cleanup(binding_free) = {};

	return binding_init(&binding, gate, engine);
}

static int inspect_events(const struct gate *gate, const struct perf *perf)
{
	struct ints events __cleanup(ints_close) = {};
	struct event_facts event;

	if (perf_borrow_events(perf, &events))
		return -1;
	for (size_t i = 0; i < events.count; i++)
		if (event_inspect(gate, events.items[i], &event))
			return -1;
	return 0;
}

int trial_perf(const struct gate *gate)
{
	struct perf_args args __cleanup(perf_args_free) = {};
	struct strings argv __cleanup(strings_free) = {};
	struct target self = { .pids = { &(int){ getpid() }, 1 } };
	struct wait_rules rules = WAIT_RULES_DEFAULT;
	struct perf *perf;
	int error;

	if (perf_args_init(&args) || perf_args_check_perf(&args, &rules))
		return -1;
	if (!gate)
		return 0;
	strings_add(&args.passed, "--synth=no");
	perf_args_build(&args, &self, "/dev/null", &argv);
	perf = perf_start(&argv, "/dev/null", -1, &rules);
	if (!perf)
		return -1;
	error = perf_await_start(perf) ?: perf_check_start(perf) ?: inspect_events(gate, perf);
	perf_free(perf);
	return error;
}

int trial_hardware_pmu(void)
{
	int cycles __close = perf_event_open_trial(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);

	if (cycles >= 0)
		return 0;
	if (errno == EACCES || errno == EPERM)
		return fail("cannot open a perf event: %s\n"
			    "  run perfgate as root (sudo), or with CAP_PERFMON",
			    strerror(errno));
	return fail("no PMU samples cycles here, so the default event is cpu-clock or task-clock\n"
		    "  record on bare metal, or give the virtual machine a PMU");
}

int trial_confined_probes(void)
{
	if (reach_can_follow_children())
		return 0;
	return fail("every process that maps a probed file takes the probes' traps\n"
		    "  boot Linux 6.12 or later, or leave the target's children out with -i");
}

static int admit_self(struct gating_client *client __maybe_unused, struct gating *gating)
{
	return gate_set_role(gating_gate(gating), getpid(), ROLE_RECORDED);
}

static int open_window(struct gating *gating)
{
	struct gate *gate;

	if (gating_start(gating))
		return -1;
	gate = gating_gate(gating);
	gate_arm(gate, true);
	trial_workload();
	gate_arm(gate, false);
	if (gate_windows(gate).closed)
		return 0;
	return fail(
		"the trigger attached, but opened no window\n"
		"  check kernel.ftrace_enabled and debug/kprobes/enabled, or use another trigger");
}

int trial_trigger(const struct trigger_trial *trial)
{
	struct gating_client client = { .purpose = FOR_TRYING, .admit = admit_self };
	struct gating_options options = {};
	struct gating *gating = NULL;
	struct target self = {};
	int tid = gettid(), error;

	if (!trial->add_spans(&options.spans))
		gating = gating_plan(&options, &self, &client);
	/* Only now, so that planning does not read all our libraries. */
	self.tids = (struct ints){ &tid, 1 };
	error = gating ? open_window(gating) : -1;
	gating_free(gating);
	spans_free(&options.spans);
	return error;
}

static int walk_own_stack(struct gating *gating)
{
	const struct perf_event_attr faults = { .type = PERF_TYPE_SOFTWARE,
						.config = PERF_COUNT_SW_PAGE_FAULTS,
						.sample_period = 1 };
	struct binding binding __cleanup(binding_free) = {};
	uint64_t outcomes[NR_WALK_OUTCOMES];
	int event __close = -1, bound;

	if (gating_start(gating) || binding_init(&binding, gating_gate(gating), &bpf_engine))
		return -1;
	event = perf_event_open_disabled(faults, 0, -1);
	if (event < 0)
		return fail_bpf("open a perf event");
	if (binding_add(&binding, event))
		return -1;
	bound = take_fd(&event);
	ioctl(bound, PERF_EVENT_IOC_ENABLE, 0);
	trial_workload();
	trial_fault();
	ioctl(bound, PERF_EVENT_IOC_DISABLE, 0);
	walker_count(gating_walker(gating), outcomes);
	if (outcomes[WALK_KEPT] && outcomes[WALK_DROPPED])
		return 0;
	return fail("the filter loaded, but could not walk perfgate's own stack\n"
		    "  use --in, and report the kernel's version to perfgate's maintainers");
}

int trial_walk(void)
{
	char *name __free = xformat(TRIAL_FILE ":0x%" PRIxPTR, trial_workload_address());
	const struct target self = { .tids = { &(int){ gettid() }, 1 } };
	struct gating_client client = { .purpose = FOR_TRYING };
	struct gating_options options = {};
	struct gating *gating = NULL;
	int error;

	if (!predicates_add(&options.predicates, MARK_FOR_UNDER, name))
		gating = gating_plan(&options, &self, &client);
	error = gating ? walk_own_stack(gating) : -1;
	gating_free(gating);
	return error;
}
