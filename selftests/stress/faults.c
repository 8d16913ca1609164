// SPDX-License-Identifier: GPL-2.0-only
/* Bind and fork while allocations and copies fail. A step is one call that failed for it. */
#include "probe.h"

#define FORKS 8
#define FORK_ALLOCATIONS 150
#define FAILSLAB_BINDS 20

/* Taking an injection back is a copy, which the injection may itself fail. */
static void set_knob(int knob, long value)
{
	char text[24];
	int size = snprintf(text, sizeof(text), "%ld", value);

	while (pwrite(knob, text, size, 0) < 0)
		check(errno == EFAULT, "cannot set up fault injection: %m");
}

/* Whether the fault that was asked for has happened. */
static bool disarm(int fail_nth)
{
	char left[24];
	bool spent = pread(fail_nth, left, sizeof(left), 0) > 0 && left[0] == '0';

	set_knob(fail_nth, 0);
	return spent;
}

/* A bind works or changes nothing. */
static void judge_bind(struct event *event, int gate)
{
	check(gate >= 0 || gate == -ENOMEM || gate == -EFAULT, "a failed allocation gave '%s'",
	      strerror(-gate));
	probe(event, NULL, gate);
	count(gate < 0 ? STEPS : BINDS, 1);
	if (gate >= 0)
		must(close(gate));
}

static void fork_with_fault(struct event *event, int gate, int fail_nth)
{
	long before = gate_dropped(gate);
	pid_t pid;

	set_knob(fail_nth, 1 + below(FORK_ALLOCATIONS));
	pid = syscall(__NR_fork);
	if (!pid) {
		hit(HITS);
		_exit(0);
	}
	disarm(fail_nth);
	if (pid < 0)
		count(STEPS, 1);
	else
		check(!reap(pid), "a child failed");
	check(!event_drain(event), "a sample came through a shut gate");
	check(gate_dropped(gate) - before == (pid < 0 ? 0 : HITS),
	      "a child's drops are miscounted");
}

/* Fail each step of sharing @gate, until it works. */
static void share_with_faults(struct event *event, int gate, int fail_nth)
{
	int result = -1;

	for (int nth = 1; result; nth++) {
		set_knob(fail_nth, nth);
		result = try_share(event->fd, gate);
		check(disarm(fail_nth) || !result, "sharing failed with no fault: %s",
		      strerror(-result));
		probe(event, NULL, result ? -1 : gate);
		count(result ? STEPS : BINDS, 1);
	}
}

void round_fail_nth(void)
{
	int fail_nth = must(open("/proc/thread-self/fail-nth", O_RDWR));
	struct perf_event_sample_gate arg = shut_maps();
	struct event event;
	bool spent = true;
	int gate;

	pin_to(below(nr_cpus));
	event = breakpoint_inherited();
	for (int nth = 1; spent; nth++) {
		set_knob(fail_nth, nth);
		gate = try_bind(event.fd, &arg);
		spent = disarm(fail_nth);
		check(spent || gate >= 0, "a bind failed with no fault: %s", strerror(-gate));
		check(nth > 1 || gate < 0, "no fault was injected");
		judge_bind(&event, gate);
	}

	gate = must_bind(event.fd, &arg);
	event_close(&event);
	event = breakpoint_inherited();
	share_with_faults(&event, gate, fail_nth);
	for (int i = 0; i < FORKS; i++)
		fork_with_fault(&event, gate, fail_nth);
}

/* Several failures in one call, closing included. */
void round_failslab(void)
{
	int make_it_fail = must(open("/proc/thread-self/make-it-fail", O_WRONLY));
	struct perf_event_sample_gate arg = shut_maps();
	struct event event;

	pin_to(below(nr_cpus));
	event = breakpoint_inherited();
	set_knob(make_it_fail, 1);
	for (int i = 0; i < FAILSLAB_BINDS; i++)
		judge_bind(&event, try_bind(event.fd, &arg));
	set_knob(make_it_fail, 0);
	probe(&event, NULL, must_bind(event.fd, &arg));
}
