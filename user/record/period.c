// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <sys/param.h>

#include "engine/event.h"
#include "perf/rate.h"
#include "record/period.h"
#include "util/deadline.h"
#include "util/diag.h"

/* A call is seen to be up to a period shorter than it is, so at most a quarter. */
#define LEAST_PERIODS 4
#define SECOND_NS (1000 * NS_PER_MS)
/* The kernel's timer for a clock event fires no more often than this. */
#define SHORTEST_PERIOD_NS 10000

static bool is_software(const struct event_facts *event, uint64_t config)
{
	return event->software && !event->tracing && event->type != PERF_TYPE_BREAKPOINT &&
	       event->config == config;
}

/* The upper half may name a PMU. */
static bool is_cycles(const struct event_facts *event)
{
	return !event->software && (uint32_t)event->config == PERF_COUNT_HW_CPU_CYCLES;
}

/* UINT64_MAX if it has none in time. */
static uint64_t period_of(const struct event_facts *event)
{
	bool is_clock = is_software(event, PERF_COUNT_SW_CPU_CLOCK) ||
			is_software(event, PERF_COUNT_SW_TASK_CLOCK);
	uint64_t period = event->period_or_freq;

	if (event->excludes || !(is_clock || is_cycles(event)))
		return UINT64_MAX;
	if (event->freq)
		period = SECOND_NS / period;
	else if (!is_clock)
		period = rate_cycles_to_ns(period);
	return MAX(period, SHORTEST_PERIOD_NS);
}

static bool samples_every_switch(const struct event_facts *event)
{
	return is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES) && !event->freq &&
	       event->period_or_freq == 1 && !event->excludes;
}

static int refuse_threshold(uint64_t threshold_ns, uint64_t period_ns)
{
	char *rate __free = NULL;

	if (threshold_ns >= LEAST_PERIODS * (uint64_t)SHORTEST_PERIOD_NS)
		rate = xformat("sample at -F %" PRIu64 " or more, ",
			       (uint64_t)howmany(LEAST_PERIODS * SECOND_NS, threshold_ns));
	return fail(
		"--under cannot time calls of %g us by a sample every %g us: it needs %d periods\n"
		"  %sraise --slower-than to %" PRIu64 "us, or write --in for --under",
		(double)threshold_ns / 1e3, (double)period_ns / 1e3, LEAST_PERIODS, rate ?: "",
		howmany(LEAST_PERIODS * period_ns, 1000));
}

int period_of_events(const struct binding *binding, uint64_t threshold_ns, uint64_t *period_ns)
{
	bool sees_sleeps = false;

	*period_ns = UINT64_MAX;
	for (size_t i = 0; i < binding->events.count; i++) {
		struct event_facts event;

		if (event_inspect(binding->gate, binding->events.items[i], &event))
			return -1;
		*period_ns = MIN(*period_ns, period_of(&event));
		sees_sleeps |= samples_every_switch(&event);
	}
	if (*period_ns == UINT64_MAX)
		return fail(
			"--under times calls by their samples, and no event samples at a steady rate in both user and kernel code\n"
			"  add -e cpu-clock, without :u or :k; or write --in for --under");
	if (!sees_sleeps)
		return fail(
			"--under needs a sample at every context switch, to see the calls that sleep\n"
			"  leave out that event, or write it as context-switches/period=1/");
	return threshold_ns / LEAST_PERIODS < *period_ns
		       ? refuse_threshold(threshold_ns, *period_ns)
		       : 0;
}

static void describe_rate(struct account *account, const struct event_facts *event, bool chosen)
{
	uint64_t rate = event->period_or_freq;

	account_add_details(account,
			    json_pack("{s:{s:I}}", "rate", event->freq ? "frequency" : "period",
				      (json_int_t)rate));
	if (event->freq)
		strings_take(
			&account->lines,
			xformat("rate: %" PRIu64
				" Hz of wall time, which crowds into a bursty thread's work; -c PERIOD samples evenly",
				rate));
	else if (chosen && is_cycles(event))
		strings_take(&account->lines,
			     xformat("rate: a sample every %" PRIu64
				     " cycles, or about %.0f us of CPU time; -c or -F sets another",
				     rate, (double)rate_cycles_to_ns(rate) / 1e3));
}

void period_add_to_account(struct account *account, const struct binding *binding, bool chosen)
{
	for (size_t i = 0; i < binding->events.count; i++) {
		struct event_facts event;

		if (event_inspect(binding->gate, binding->events.items[i], &event))
			return;
		if (!event.software) {
			describe_rate(account, &event, chosen);
			return;
		}
	}
}
