// SPDX-License-Identifier: GPL-2.0-only
/* Each engine that this kernel has, on real events. */
#include <errno.h>
#include <inttypes.h>
#include <linux/version.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "arch/arch.h"
#include "engine/event.h"
#include "gate/bpf_support.h"
#include "gate/tasks.h"
#include "gating/gating.h"
#include "tap.h"
#include "trigger/trial.h"
#include "util/perf_event.h"

#define PAGES 100L
#define PAGE 4096
#define EVENTS 5

static struct binding binding;
static struct gate *gate;

static const struct perf_event_attr page_faults = {
	.type = PERF_TYPE_SOFTWARE,
	.config = PERF_COUNT_SW_PAGE_FAULTS,
	.sample_period = 1,
	.exclude_kernel = 1,
};

static void cause_faults(void)
{
	char *pages = mmap(NULL, PAGES * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (long i = 0; i < PAGES; i++)
		pages[i * PAGE] = 1;
	munmap(pages, PAGES * PAGE);
}

static uint64_t counted(int event)
{
	uint64_t count = 0;

	CHECK(read(event, &count, sizeof(count)) == sizeof(count));
	return count;
}

static void binding_leaves_an_event_disabled(void)
{
	int event = perf_event_open_disabled(page_faults, 0, -1);
	uint64_t dropped = binding_dropped(&binding);

	CHECK(!binding_add(&binding, event));
	cause_faults();
	CHECK(counted(event) == 0);

	ioctl(event, PERF_EVENT_IOC_ENABLE, 0);
	cause_faults();
	ioctl(event, PERF_EVENT_IOC_DISABLE, 0);
	CHECK(counted(event) >= PAGES);
	CHECK(binding_dropped(&binding) - dropped == counted(event));
}

/* The child stops before its exec, having caused faults that must not be counted. */
static void binding_leaves_enable_on_exec(void)
{
	struct perf_event_attr attr = page_faults;
	uint64_t dropped = binding_dropped(&binding);
	pid_t child = fork();
	int event;

	if (!child) {
		raise(SIGSTOP);
		cause_faults();
		raise(SIGSTOP);
		execl("/bin/true", "true", NULL);
		_exit(1);
	}
	waitpid(child, NULL, WUNTRACED);
	attr.enable_on_exec = 1;
	event = perf_event_open_disabled(attr, child, -1);
	CHECK(!binding_add(&binding, event));
	kill(child, SIGCONT);
	waitpid(child, NULL, WUNTRACED);
	CHECK(counted(event) == 0);
	kill(child, SIGCONT);
	waitpid(child, NULL, 0);
	CHECK(counted(event) > 0);
	CHECK(binding_dropped(&binding) - dropped == counted(event));
}

static void a_second_binding_is_refused(void)
{
	int event = perf_event_open_disabled(page_faults, 0, -1);

	CHECK(!binding_add(&binding, event));
	CHECK(binding_add(&binding, event));
}

/* Returns how many descriptors the binding of several events takes. */
static size_t bind_several(const struct engine *engine)
{
	struct binding several __cleanup(binding_free) = { .engine = engine, .gate = gate };
	uint64_t before = binding_dropped(&several), faults = 0;
	size_t descriptors;

	for (int i = 0; i < EVENTS; i++)
		CHECK(!binding_add(&several, perf_event_open_disabled(page_faults, 0, -1)));
	for (int i = 0; i < EVENTS; i++) {
		ioctl(several.events.items[i], PERF_EVENT_IOC_ENABLE, 0);
		cause_faults();
		ioctl(several.events.items[i], PERF_EVENT_IOC_DISABLE, 0);
		faults += counted(several.events.items[i]);
	}
	CHECK(faults >= EVENTS * PAGES);
	CHECK(binding_dropped(&several) - before == faults);
	descriptors = several.gate_fds.count;
	binding_cancel(&several);
	return descriptors;
}

static void events_share_one_descriptor(void)
{
	CHECK(bind_several(binding.engine) == 1);
}

static int refuse_the_flag(int gate_fd, int event_fd)
{
	return -EINVAL;
}

static void each_event_has_its_own_on_the_first_release(void)
{
	struct engine first_release = *binding.engine;

	first_release.share = refuse_the_flag;
	CHECK(bind_several(&first_release) == EVENTS);
}

static void an_event_is_described_from_its_descriptor(void)
{
	struct perf_event_attr attr = page_faults;
	struct event_facts facts;
	int event __close = -1;

	attr.freq = 1;
	attr.sample_freq = 101;
	attr.sample_type = PERF_SAMPLE_CALLCHAIN;
	attr.wakeup_events = 1;
	event = perf_event_open_disabled(attr, 0, 0);
	CHECK(!event_inspect(gate, event, &facts));
	CHECK(facts.type == attr.type && facts.config == attr.config);
	CHECK(facts.freq && facts.period_or_freq == 101);
	CHECK(facts.sample_type == attr.sample_type && facts.cpu == 0);
	CHECK(!facts.aux && !facts.tracing && !facts.precise && !facts.cgroup);
	CHECK(facts.software && facts.wakes_by_samples && !facts.branch_call_stack);
	CHECK_TEXT(facts.pmu, "software");
}

static bool is_refused(struct event_facts event)
{
	return event_check(&event, &patch_engine, event.pmu);
}

/* No machine that runs these tests has the hardware. */
static void events_that_may_batch_are_refused(void)
{
	const struct event_facts pebs = { .pmu = "cpu", .period_or_freq = 1000, .precise = 2 };
	struct event_facts event = pebs;

	CHECK(is_refused(pebs));
	event.freq = true;
	CHECK(!is_refused(event));
	event = pebs;
	event.wakes_by_samples = true;
	CHECK(!is_refused(event));

	event = (struct event_facts){ .pmu = "cpu",
				      .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
				      .period_or_freq = 1 };
	CHECK(is_refused(event) == arch_may_batch_branches(event.type, event.config));
	event.period_or_freq = 2;
	CHECK(!is_refused(event));
}

static void each_pmu_is_judged_by_its_driver(void)
{
	static const struct {
		struct event_facts event;
		bool refused, unwinds_early;
	} cases[] = {
		{ { .pmu = "cpu" } },
		{ { .pmu = "cpu", .precise = 1 }, true, true },
		{ { .pmu = "cpu_atom", .precise = 3 }, true, true },
		{ { .pmu = "cpu_clock", .precise = 3, .software = true } },
		{ { .pmu = "ibs_op" }, false, true },
		{ { .pmu = "ibs_op", .precise = 2 }, false, true },
		{ { .pmu = "ibs_fetch" }, false, true },
		{ { .pmu = "armv8_cortex_a5", .precise = 3 } },
		{ { .pmu = "arm_spe_0", .aux = true }, true },
		{ { .pmu = "cs_etm", .aux = true }, true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct event_facts event = cases[i].event;

		event.period_or_freq = 1000;
		CHECK(is_refused(event) == cases[i].refused);
		CHECK(!event_unwinds_early(&event));
		event.sample_type = PERF_SAMPLE_CALLCHAIN;
		CHECK(event_unwinds_early(&event) == cases[i].unwinds_early);
	}
}

static void kernels_that_could_lock_up_are_known(void)
{
	CHECK(!version_reads_user_in_interrupts(0));
	CHECK(!version_reads_user_in_interrupts(KERNEL_VERSION(6, 1, 35)));
	CHECK(version_reads_user_in_interrupts(KERNEL_VERSION(6, 1, 36)));
	CHECK(!version_reads_user_in_interrupts(KERNEL_VERSION(6, 2, 16)));
	CHECK(!version_reads_user_in_interrupts(KERNEL_VERSION(6, 3, 9)));
	CHECK(version_reads_user_in_interrupts(KERNEL_VERSION(6, 3, 10)));
	CHECK(kernel_version() >= KERNEL_VERSION(6, 1, 0));
}

static int admit_self(struct gating_client *client __maybe_unused, struct gating *gating)
{
	return gate_set_role(gating_gate(gating), getpid(), ROLE_RECORDED);
}

static uint64_t emulated_in_a_call(const struct gate *probing)
{
	uint64_t before = gate_count(probing, COUNT_EMULATED_HITS);

	trial_workload();
	return gate_count(probing, COUNT_EMULATED_HITS) - before;
}

/* The kernel clears the flag of a software event, so stand_ins_test.sh covers the reading of it. */
static void an_lbr_call_stack_gets_real_returns(void)
{
	char *name __free = xformat(TRIAL_FILE ":0x%" PRIxPTR, trial_workload_address());
	const struct target self = { .tids = { &(int){ gettid() }, 1 } };
	struct gating_client client = { .purpose = FOR_TRYING, .admit = admit_self };
	struct gating_options options = {};
	struct gating *gating;
	uint64_t emulated;

	CHECK(!spans_add_in(&options.spans, name));
	gating = gating_plan(&options, &self, &client);
	if (CHECK(gating && !gating_start(gating))) {
		const struct gate *probing = gating_gate(gating);

		emulated = emulated_in_a_call(probing);
		event_tell_probes(&(struct event_facts){}, probing);
		CHECK(emulated_in_a_call(probing) == emulated);
		event_tell_probes(&(struct event_facts){ .branch_call_stack = true }, probing);
		CHECK(emulated_in_a_call(probing) == emulated - 1);
	}
	gating_free(gating);
	spans_free(&options.spans);
}

static void run_on(const struct engine *engine)
{
	printf("# the %s engine\n", engine->name);
	binding = (struct binding){ .engine = engine, .gate = gate };
	RUN(binding_leaves_an_event_disabled);
	RUN(binding_leaves_enable_on_exec);
	RUN(a_second_binding_is_refused);
	if (engine->share) {
		RUN(events_share_one_descriptor);
		RUN(each_event_has_its_own_on_the_first_release);
	}
	binding_free(&binding);
}

int main(void)
{
	const struct gating_options options = { .off = true };
	struct gating_client client = { .purpose = FOR_RECORDING };
	const struct target nobody = {};
	const struct engine *cheapest;
	struct gating *gating;

	RUN(events_that_may_batch_are_refused);
	RUN(each_pmu_is_judged_by_its_driver);
	RUN(kernels_that_could_lock_up_are_known);
	if (geteuid()) {
		printf("ok %d engines # SKIP needs root\n", ++tap_tests);
		return tap_done();
	}
	gating = gating_plan(&options, &nobody, &client);
	if (gating_start(gating))
		return 1;
	gate = gating_gate(gating);
	cheapest = gating_binding(gating)->engine;
	RUN(an_event_is_described_from_its_descriptor);
	if (cheapest != &bpf_engine)
		run_on(cheapest);
	run_on(&bpf_engine);
	gating_free(gating);
	if (kernel_lets_probes_set_registers())
		RUN(an_lbr_call_stack_gets_real_returns);
	return tap_done();
}
