// SPDX-License-Identifier: GPL-2.0-only
/* A dropped overflow counts towards throttling, and the driver hears the verdict. */
#define _GNU_SOURCE
#include <time.h>

#include "sample_gate.h"

#define MAX_SAMPLE_RATE "/proc/sys/kernel/perf_event_max_sample_rate"
#define NEEDS_LOW_RATE "needs kernel.perf_event_max_sample_rate at 1000 or less"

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
		SKIP(return, NEEDS_LOW_RATE);

	attr.sample_period = 100000;
	check_throttled(_metadata, &self->maps, attr);
}

static int group_records(struct event *timer, struct event *breakpoint, int type)
{
	event_drain(timer);
	event_drain(breakpoint);
	return timer->records[type] + breakpoint->records[type];
}

/* Linux 6.12's tick restarts only leaders. A sibling waits until its task is switched in. */
static void sleep_now_and_then(bool needed)
{
	static clock_t last;

	if (needed && clock() - last > CLOCKS_PER_SEC / 20) {
		usleep(1000);
		last = clock();
	}
}

/*
 * A timer that is too fast, in a group with a breakpoint, which is never
 * throttled by its own doing. Older kernels stop the timer alone and log that
 * in its ring; newer ones stop the group and log that in the leader's.
 */
static void check_group(struct __test_metadata *_metadata, struct maps *maps, bool timer_leads)
{
	struct perf_event_attr attr = sampling_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	struct perf_event_attr breakpoint_at = breakpoint_attr();
	struct event timer, breakpoint, *leader = timer_leads ? &timer : &breakpoint;
	int timer_gate, breakpoint_gate, throttles, unthrottles;

	attr.sample_period = 1000000000 / must(read_number(MAX_SAMPLE_RATE)) / 4;
	attr.disabled = timer_leads;
	breakpoint_at.disabled = !timer_leads;
	*leader = event_open(timer_leads ? attr : breakpoint_at);
	if (timer_leads)
		breakpoint = event_open_on(breakpoint_at, 0, leader->fd);
	else
		timer = event_open_on(attr, 0, leader->fd);
	timer_gate = gate_new(&timer, &maps->arg);
	breakpoint_gate = gate_new(&breakpoint, &maps->arg);
	event_ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);

	/* After each throttling both overflow again. One that stays stopped times the test out. */
	for (int round = 0; round < 20; round++) {
		long timer_drops, breakpoint_drops;

		throttles = group_records(&timer, &breakpoint, PERF_RECORD_THROTTLE);
		while (group_records(&timer, &breakpoint, PERF_RECORD_THROTTLE) == throttles)
			sleep_now_and_then(!timer_leads);
		timer_drops = dropped(timer_gate);
		breakpoint_drops = dropped(breakpoint_gate);
		while (dropped(timer_gate) == timer_drops ||
		       dropped(breakpoint_gate) == breakpoint_drops) {
			hit(1);
			sleep_now_and_then(!timer_leads);
		}
	}
	EXPECT_EQ(0, group_records(&timer, &breakpoint, PERF_RECORD_SAMPLE));

	set_word(maps, 0);
	while (!timer.records[PERF_RECORD_SAMPLE] || !breakpoint.records[PERF_RECORD_SAMPLE]) {
		hit(1);
		sleep_now_and_then(!timer_leads);
		event_drain(&timer);
		event_drain(&breakpoint);
	}
	event_ioctl(leader, PERF_EVENT_IOC_DISABLE, 0);

	throttles = group_records(&timer, &breakpoint, PERF_RECORD_THROTTLE);
	unthrottles = group_records(&timer, &breakpoint, PERF_RECORD_UNTHROTTLE);
	EXPECT_GE(throttles, 20);
	EXPECT_LE(throttles, unthrottles + 1);
	EXPECT_GE(throttles, unthrottles);
	EXPECT_EQ(event_count(&breakpoint),
		  dropped(breakpoint_gate) + breakpoint.records[PERF_RECORD_SAMPLE]);
}

TEST_F(gate, group_runs_again_after_its_leader_is_throttled)
{
	if (read_number(MAX_SAMPLE_RATE) > 1000)
		SKIP(return, NEEDS_LOW_RATE);

	check_group(_metadata, &self->maps, true);
}

TEST_F(gate, group_runs_again_after_a_sibling_is_throttled)
{
	if (read_number(MAX_SAMPLE_RATE) > 1000)
		SKIP(return, NEEDS_LOW_RATE);

	check_group(_metadata, &self->maps, false);
}

TEST_HARNESS_MAIN
