// SPDX-License-Identifier: GPL-2.0-only
/* Overflow too fast behind a shut gate. */
#include "stress.h"

#define THROTTLES 20
#define PATIENCE 20

/* This tracepoint counts nanoseconds, so a hit is a burst that only the verdict ends. */
void round_throttle(void)
{
	long id = must(tracepoint_id("sched/sched_stat_runtime"));
	struct perf_event_attr attr = sampling_attr(PERF_TYPE_TRACEPOINT, id);
	struct perf_event_sample_gate arg = shut_maps();
	struct event event;
	int *records = event.records, gate;
	double deadline;

	pin_to(below(nr_cpus));
	/* Five times the rate that system_prepare() allows. */
	attr.sample_period = 400000;
	attr.disabled = 1;
	event = event_open(attr);
	gate = must_bind(event.fd, &arg);
	event_ioctl(&event, PERF_EVENT_IOC_ENABLE, 0);
	deadline = now() + PATIENCE;
	while (records[PERF_RECORD_THROTTLE] < THROTTLES) {
		event_drain(&event);
		check(now() < deadline, "an event is never throttled behind its gate");
	}
	event_ioctl(&event, PERF_EVENT_IOC_DISABLE, 0);
	event_drain(&event);

	check(!records[PERF_RECORD_SAMPLE], "a sample came through a shut gate");
	check(records[PERF_RECORD_THROTTLE] <= records[PERF_RECORD_UNTHROTTLE] + 1,
	      "an event ran on while throttled");
	count(STEPS, records[PERF_RECORD_THROTTLE]);
	count(DROPPED, gate_dropped(gate));
}
