// SPDX-License-Identifier: GPL-2.0-only
/* What a dropped overflow still does, and what it does not. */
#define _GNU_SOURCE
#include <poll.h>
#include <signal.h>

#include "sample_gate.h"

TEST_F(gate, is_counted)
{
	struct event event = event_open(breakpoint_attr());

	gate_new(&event, &self->maps.arg);
	EXPECT_EQ(0, samples_of(&event, 5));
	EXPECT_EQ(5, event_count(&event));
}

TEST_F(gate, advances_the_period)
{
	struct perf_event_attr attr = breakpoint_attr();
	struct event event;
	int gate;

	attr.sample_period = 10;
	event = event_open(attr);
	gate = gate_new(&event, &self->maps.arg);
	EXPECT_EQ(0, samples_of(&event, 37));
	EXPECT_EQ(3, dropped(gate));

	set_word(&self->maps, 0);
	EXPECT_EQ(0, samples_of(&event, 2));
	EXPECT_EQ(1, samples_of(&event, 1));
}

/* The period starts at 1, and grows once overflows come faster than was asked. */
TEST_F(gate, adjusts_the_period)
{
	struct perf_event_attr attr = breakpoint_attr();
	struct event event;
	int gate;

	attr.freq = 1;
	attr.sample_freq = 100;
	attr.sample_type = PERF_SAMPLE_PERIOD;
	event = event_open(attr);
	gate = gate_new(&event, &self->maps.arg);
	EXPECT_EQ(0, samples_of(&event, 1000));
	EXPECT_GT(dropped(gate), 0);
	EXPECT_LT(dropped(gate), 500);

	set_word(&self->maps, 0);
	while (!samples_of(&event, 1))
		;
	EXPECT_GT(event.sample.body[0], 1);
}

TEST_F(gate, other_records_are_written)
{
	struct perf_event_attr attr = breakpoint_attr();
	struct worker child;
	struct event event;
	int gate;

	attr.mmap = 1;
	attr.comm = 1;
	attr.task = 1;
	attr.inherit = 1;
	event = event_open(attr);
	gate = gate_new(&event, &self->maps.arg);

	hit(1);
	must(mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	must(prctl(PR_SET_NAME, "renamed"));
	child = worker_start(CHILD);
	worker_hit(&child, 1);
	worker_stop(&child);

	EXPECT_EQ(0, event_drain(&event));
	EXPECT_EQ(1, event.records[PERF_RECORD_MMAP]);
	EXPECT_EQ(1, event.records[PERF_RECORD_COMM]);
	EXPECT_EQ(1, event.records[PERF_RECORD_FORK]);
	EXPECT_EQ(1, event.records[PERF_RECORD_EXIT]);
	EXPECT_EQ(2, dropped(gate));
}

TEST_F(gate, is_not_lost)
{
	struct event event = event_open(breakpoint_attr());
	int gate = gate_new(&event, &self->maps.arg);

	hit(3);
	set_word(&self->maps, 0);
	EXPECT_EQ(1, samples_of(&event, 1));
	EXPECT_EQ(0, event.records[PERF_RECORD_LOST]);
	EXPECT_EQ(0, event_lost(&event));

	/* A paused ring loses every sample, as a full one does. */
	event_ioctl(&event, PERF_EVENT_IOC_PAUSE_OUTPUT, 1);
	hit(5);
	set_word(&self->maps, 1);
	hit(7);
	EXPECT_EQ(5, event_lost(&event));
	EXPECT_EQ(3 + 7, dropped(gate));
}

static int filter_runs(int array)
{
	__s32 runs;

	map_elem(BPF_MAP_LOOKUP_ELEM, array, 0, &runs);
	return runs;
}

TEST_F(gate, runs_no_bpf_filter)
{
	struct event event = event_open(breakpoint_attr());
	int array = array_new(VALUE_INT, 1, 0), gate;

	event_ioctl(&event, PERF_EVENT_IOC_SET_BPF, adder_new(array, 1, true));
	gate = gate_new(&event, &self->maps.arg);
	EXPECT_EQ(0, samples_of(&event, 3));
	EXPECT_EQ(0, filter_runs(array));

	set_word(&self->maps, 0);
	EXPECT_EQ(5, samples_of(&event, 5));
	EXPECT_EQ(5, filter_runs(array));
	EXPECT_EQ(3, dropped(gate));
}

TEST_F(gate, bpf_filter_drops_are_not_the_gates)
{
	struct event event = event_open(breakpoint_attr());
	int gate = gate_new(&event, &self->maps.arg);
	int array = array_new(VALUE_INT, 1, 0);

	event_ioctl(&event, PERF_EVENT_IOC_SET_BPF, adder_new(array, 1, false));
	hit(3);
	set_word(&self->maps, 0);
	EXPECT_EQ(0, samples_of(&event, 5));
	EXPECT_EQ(5, filter_runs(array));
	EXPECT_EQ(3, dropped(gate));
}

TEST_F(gate, uses_none_of_the_limit)
{
	struct perf_event_attr attr = breakpoint_attr();
	struct event event;
	int gate;

	attr.disabled = 1;
	event = event_open(attr);
	gate = gate_new(&event, &self->maps.arg);
	event_ioctl(&event, PERF_EVENT_IOC_REFRESH, 3);
	EXPECT_EQ(0, samples_of(&event, 10));
	EXPECT_EQ(10, dropped(gate));

	set_word(&self->maps, 0);
	EXPECT_EQ(3, samples_of(&event, 3));
	/* The limit disables the event from an irq_work, which has run by then. */
	wait_grace_period();
	EXPECT_EQ(0, samples_of(&event, 10));
	EXPECT_EQ(13, event_count(&event));
}

static int signals;

static void count_signal(int signal)
{
	(void)signal;
	__atomic_add_fetch(&signals, 1, __ATOMIC_SEQ_CST);
}

/* The signals so far, once any irq_work that sends one has run. */
static int signals_sent(void)
{
	wait_grace_period();
	return __atomic_load_n(&signals, __ATOMIC_SEQ_CST);
}

static void check_signal(struct __test_metadata *_metadata, struct maps *maps, struct event *event)
{
	int gate = gate_new(event, &maps->arg);

	hit(5);
	EXPECT_EQ(0, signals_sent());
	set_word(maps, 0);
	hit(1);
	EXPECT_EQ(1, signals_sent());
	set_word(maps, 1);
	hit(5);
	EXPECT_EQ(1, signals_sent());
	EXPECT_EQ(10, dropped(gate));
}

TEST_F(gate, sends_no_sigio)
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

TEST_F(gate, sends_no_sigtrap)
{
	struct perf_event_attr attr = uprobe_attr();
	struct event event;

	if (pmu_type("uprobe") < 0)
		SKIP(return, NO_UPROBES);

	must(signal(SIGTRAP, count_signal));
	attr.sigtrap = 1;
	attr.remove_on_exec = 1;
	event = event_open(attr);
	check_signal(_metadata, &self->maps, &event);
}

TEST_F(gate, wakes_no_reader)
{
	struct perf_event_attr attr = breakpoint_attr();
	struct pollfd reader = { .events = POLLIN };
	struct event event;

	attr.wakeup_events = 1;
	event = event_open(attr);
	reader.fd = event.fd;
	gate_new(&event, &self->maps.arg);
	hit(5);
	EXPECT_EQ(0, poll(&reader, 1, 0));
	set_word(&self->maps, 0);
	hit(1);
	EXPECT_EQ(1, poll(&reader, 1, -1));
}

TEST_F(gate, sample_read_includes_the_shut_time)
{
	struct perf_event_attr attr = breakpoint_attr();
	struct event event;

	attr.sample_type = PERF_SAMPLE_READ;
	event = event_open(attr);
	gate_new(&event, &self->maps.arg);
	set_word(&self->maps, 0);
	ASSERT_EQ(1, samples_of(&event, 1));
	EXPECT_EQ(1, event.sample.body[0]);

	set_word(&self->maps, 1);
	hit(10);
	set_word(&self->maps, 0);
	ASSERT_EQ(1, samples_of(&event, 1));
	EXPECT_EQ(12, event.sample.body[0]);
}

TEST_HARNESS_MAIN
