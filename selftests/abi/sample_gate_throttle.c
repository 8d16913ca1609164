// SPDX-License-Identifier: GPL-2.0-only
/* A dropped overflow counts towards throttling, and the driver hears the verdict. */
#define _GNU_SOURCE
#include "sample_gate.h"

#define MAX_SAMPLE_RATE "/proc/sys/kernel/perf_event_max_sample_rate"

/* Spin behind a shut gate until the event has been throttled @times. */
static int spin_until_throttled(struct maps *maps, struct perf_event_attr attr, struct event *event,
				int times)
{
	int gate;

	attr.disabled = 1;
	*event = event_open(attr);
	gate = gate_new(event, &maps->arg);
	event_ioctl(event, PERF_EVENT_IOC_ENABLE, 0);
	while (event->records[PERF_RECORD_THROTTLE] < times)
		event_drain(event);
	event_ioctl(event, PERF_EVENT_IOC_DISABLE, 0);
	event_drain(event);
	return gate;
}

static void check_throttled(struct __test_metadata *_metadata, struct maps *maps,
			    struct perf_event_attr attr)
{
	struct event event;
	int gate = spin_until_throttled(maps, attr, &event, 20);
	int throttles = event.records[PERF_RECORD_THROTTLE];
	int unthrottles = event.records[PERF_RECORD_UNTHROTTLE];

	EXPECT_EQ(0, event.records[PERF_RECORD_SAMPLE]);
	EXPECT_GE(dropped(gate), throttles);
	/* A source that ran on would be throttled again while it was throttled. */
	EXPECT_LE(throttles, unthrottles + 1);
	EXPECT_GE(throttles, unthrottles);
}

/*
 * This tracepoint adds a task's nanoseconds to the count, so one hit is a burst
 * of overflows. Only the verdict ends the burst at the limit for a tick.
 */
TEST_F(gate, burst_is_cut_short)
{
	long id = tracepoint_id("sched/sched_stat_runtime");
	struct perf_event_attr attr = sampling_attr(PERF_TYPE_TRACEPOINT, id);

	if (id < 0)
		SKIP(return, "no scheduler tracepoints in /sys/kernel/tracing");

	/* Five times too fast. Far faster, and a kernel that fails the test would lock up. */
	attr.sample_period = 1000000000 / must(read_number(MAX_SAMPLE_RATE)) / 5;
	check_throttled(_metadata, &self->maps, attr);
}

TEST_F(gate, timer_stops_until_the_tick)
{
	struct perf_event_attr attr = sampling_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);

	if (read_number(MAX_SAMPLE_RATE) > 1000)
		SKIP(return, "needs kernel.perf_event_max_sample_rate at 1000 or less");

	attr.sample_period = 100000;
	check_throttled(_metadata, &self->maps, attr);
}

TEST_HARNESS_MAIN
