// SPDX-License-Identifier: GPL-2.0-only
/* Where the module is not the series. docs/module.md has the same list. */
#include <signal.h>

#include "arch.h"
#include "sample_gate.h"

static int filter_runs(int array)
{
	__s32 runs;

	map_elem(BPF_MAP_LOOKUP_ELEM, array, 0, &runs);
	return runs;
}

TEST_F(gate, bpf_filter_runs_first)
{
	struct event event = event_open(breakpoint_attr());
	int array = array_new(VALUE_INT, 1, 0), gate;

	event_ioctl(&event, PERF_EVENT_IOC_SET_BPF, adder_new(array, 1, true));
	gate = gate_new(&event, &self->maps.arg);
	EXPECT_EQ(0, samples_of(&event, 3));
	EXPECT_EQ(3, filter_runs(array));

	set_word(&self->maps, 0);
	EXPECT_EQ(5, samples_of(&event, 5));
	EXPECT_EQ(3 + 5, filter_runs(array));
	EXPECT_EQ(3, dropped(gate));
}

TEST_F(gate, bpf_filter_drops_are_not_counted)
{
	struct event event = event_open(breakpoint_attr());
	int gate = gate_new(&event, &self->maps.arg);
	int array = array_new(VALUE_INT, 1, 0);

	event_ioctl(&event, PERF_EVENT_IOC_SET_BPF, adder_new(array, 1, false));
	hit(3);
	set_word(&self->maps, 0);
	EXPECT_EQ(0, samples_of(&event, 5));
	EXPECT_EQ(3 + 5, filter_runs(array));
	EXPECT_EQ(0, dropped(gate));
}

TEST_F(gate, dropped_overflow_uses_the_limit)
{
	struct perf_event_attr attr = breakpoint_attr();
	struct event event;
	int gate;

	attr.disabled = 1;
	event = event_open(attr);
	gate = gate_new(&event, &self->maps.arg);
	event_ioctl(&event, PERF_EVENT_IOC_REFRESH, 3);
	EXPECT_EQ(0, samples_of(&event, 3));
	/* The limit disables the event from an irq_work, which has run by then. */
	wait_grace_period();

	set_word(&self->maps, 0);
	EXPECT_EQ(0, samples_of(&event, 10));
	EXPECT_EQ(3, event_count(&event));
	EXPECT_EQ(3, dropped(gate));
}

static int signals;

static void count_signal(int signal __attribute__((unused)))
{
	__atomic_add_fetch(&signals, 1, __ATOMIC_SEQ_CST);
}

static void check_signal(struct __test_metadata *_metadata, struct maps *maps, struct event *event)
{
	int gate = gate_new(event, &maps->arg);

	for (int round = 1; round <= 3; round++) {
		EXPECT_EQ(0, samples_of(event, 1));
		/* For the irq_work that sends it. */
		wait_grace_period();
		EXPECT_EQ(round, __atomic_load_n(&signals, __ATOMIC_SEQ_CST));
	}
	EXPECT_EQ(3, dropped(gate));
}

TEST_F(gate, dropped_overflow_sends_sigio)
{
	struct event event;

	if (pmu_type("uprobe") < 0)
		SKIP(return, NO_UPROBES);

	event = event_open(uprobe_attr());
	must(signal(SIGIO, count_signal));
	must(fcntl(event.fd, F_SETOWN, getpid()));
	must(fcntl(event.fd, F_SETFL, O_ASYNC));
	check_signal(_metadata, &self->maps, &event);
}

TEST_F(gate, dropped_overflow_sends_sigtrap)
{
	struct perf_event_attr attr = uprobe_attr();
	struct event event;

	if (pmu_type("uprobe") < 0)
		SKIP(return, NO_UPROBES);

	must(signal(SIGTRAP, count_signal));
	attr.sigtrap = attr.remove_on_exec = 1;
	event = event_open(attr);
	check_signal(_metadata, &self->maps, &event);
}

#define NO_PMU "the module sample_gate_test_pmu is not loaded"

static int bind_test_pmu(struct maps *maps, __u64 config, int precise, bool freq)
{
	struct perf_event_attr attr = sampling_attr(pmu_type("sample_gate_test"), config);

	attr.precise_ip = precise;
	attr.freq = freq;
	attr.sample_period = 1000;
	return gate_bind(event_open(attr).fd, &maps->arg);
}

/* @result is that of binding an event that Intel's driver would batch. */
static bool refused_if_pmus_batch(int result)
{
	return SOME_PMUS_BATCH ? result == -ETIME : result >= 0;
}

/* The test PMU does not claim that these batch. */
TEST_F(gate, etime_precise_with_a_fixed_period)
{
	if (pmu_type("sample_gate_test") < 0)
		SKIP(return, NO_PMU);

	EXPECT_GE(bind_test_pmu(&self->maps, 0, 0, false), 0);
	for (int precise = 1; precise <= 3; precise++) {
		EXPECT_TRUE(refused_if_pmus_batch(bind_test_pmu(&self->maps, 0, precise, false)));
		EXPECT_GE(bind_test_pmu(&self->maps, 0, precise, true), 0);
	}
}

/* As with perf record --no-buffering, which makes Intel's driver interrupt for each sample. */
TEST_F(gate, precise_with_a_wakeup_for_each_sample)
{
	struct perf_event_attr attr = sampling_attr(pmu_type("sample_gate_test"), 0);

	if (pmu_type("sample_gate_test") < 0)
		SKIP(return, NO_PMU);

	attr.precise_ip = 2;
	attr.wakeup_events = 1;
	EXPECT_GE(gate_bind(event_open(attr).fd, &self->maps.arg), 0);
	attr.watermark = 1;
	EXPECT_TRUE(refused_if_pmus_batch(gate_bind(event_open(attr).fd, &self->maps.arg)));
}

TEST_F_TIMEOUT(gate, enospc_after_many_events_even_if_closed, 300)
{
	struct perf_event_attr attr = sampling_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	struct event first = event_open(attr), last = event_open(breakpoint_attr());
	int gate = gate_new(&first, &self->maps.arg);

	attr.disabled = 1;
	for (int i = 1; i < PERFGATE_MAX_EVENTS; i++) {
		int fd = must(sys_perf_event_open(&attr, 0, -1, -1));

		ASSERT_EQ(0, gate_share(fd, gate));
		close(fd);
	}
	EXPECT_EQ(-ENOSPC, gate_share(last.fd, gate));
	EXPECT_EQ(3, samples_of(&last, 3));
}

/* With config 1 it would tell a patched kernel that it batches. */
TEST_F(gate, driver_is_not_asked_about_batching)
{
	if (pmu_type("sample_gate_test") < 0)
		SKIP(return, NO_PMU);

	EXPECT_GE(bind_test_pmu(&self->maps, 1, 0, false), 0);
}

TEST_HARNESS_MAIN
