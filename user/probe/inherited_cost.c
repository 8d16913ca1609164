// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "engine/event.h"
#include "probe/inherited_cost.h"
#include "util/list.h"
#include "util/perf_event.h"
#include "util/process.h"

/* So many that, even on a busy CPU, some pass with no other task in between. */
#define TURNS 128
/* perf opens each kind of event equally often, and one kind after another. */
#define EVENTS_TO_INSPECT 16

struct rally {
	const struct events *kinds;
	bool forbids_swap;
	sem_t there, back;
	/* The result, for one switch. */
	uint64_t ns;
};

static void take_turn(sem_t *turn)
{
	while (sem_wait(turn) && errno == EINTR)
		;
}

static void *answer(void *argument)
{
	struct rally *rally = argument;

	for (int turn = 0; turn < TURNS; turn++) {
		take_turn(&rally->there);
		sem_post(&rally->back);
	}
	return NULL;
}

static int open_dummy(__u64 sample_type)
{
	const struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					      .config = PERF_COUNT_SW_DUMMY,
					      .inherit = 1,
					      .sample_type = sample_type };

	return perf_event_open_disabled(attr, 0, -1);
}

/* With no buffer, so that they write nothing. */
static void open_like(const struct events *kinds, struct ints *events)
{
	for (size_t i = 0; i < kinds->count; i++) {
		const struct event_facts *kind = &kinds->items[i];
		const struct perf_event_attr attr = { .type = kind->type,
						      .config = kind->config,
						      .sample_period = kind->period_or_freq,
						      .freq = kind->freq,
						      .inherit = 1 };
		int event = perf_event_open_disabled(attr, 0, -1);

		if (event < 0)
			continue;
		list_add(events, event);
		ioctl(event, PERF_EVENT_IOC_ENABLE, 0);
	}
}

/* This thread pays for half of each of a turn's two switches. */
static void *serve(void *argument)
{
	struct ints events __cleanup(ints_close) = {};
	struct rally *rally = argument;
	int dummy __close =
		open_dummy(rally->forbids_swap ? PERF_SAMPLE_READ | PERF_SAMPLE_TID : 0);
	uint64_t took[TURNS];
	pthread_t partner;
	cpu_set_t here;

	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	open_like(rally->kinds, &events);
	if (dummy < 0 || sched_setaffinity(0, sizeof(here), &here) ||
	    pthread_create(&partner, NULL, answer, rally))
		return NULL;
	for (int turn = 0; turn < TURNS; turn++) {
		uint64_t start = thread_cpu_ns();

		sem_post(&rally->there);
		take_turn(&rally->back);
		took[turn] = thread_cpu_ns() - start;
	}
	qsort(took, TURNS, sizeof(*took), compare_keys);
	rally->ns = took[TURNS / 4];
	pthread_join(partner, NULL);
	return NULL;
}

/* In a new thread, as the main one has events that are not inherited, and so never swaps. */
static uint64_t time_switch(const struct events *kinds, bool forbids_swap)
{
	struct rally rally = { .kinds = kinds, .forbids_swap = forbids_swap };
	pthread_t server;

	sem_init(&rally.there, 0, 0);
	sem_init(&rally.back, 0, 0);
	if (!pthread_create(&server, NULL, serve, &rally))
		pthread_join(server, NULL);
	return rally.ns;
}

static void add_kind(struct events *kinds, const struct event_facts *event)
{
	for (size_t i = 0; i < kinds->count; i++)
		if (kinds->items[i].type == event->type && kinds->items[i].config == event->config)
			return;
	list_add(kinds, *event);
}

uint64_t inherited_cost_of_switch(const struct binding *binding)
{
	const struct ints *bound = &binding->events;
	struct event_facts event = { .type = PERF_TYPE_SOFTWARE,
				     .config = PERF_COUNT_SW_CPU_CLOCK,
				     .period_or_freq = 1000000 };
	struct events kinds = {};
	uint64_t swapped, slowed;

	/* A running profiler's events are not ours to keep, so a timer stands in for them. */
	if (!bound->count)
		add_kind(&kinds, &event);
	for (size_t i = 0; i < bound->count; i += howmany(bound->count, EVENTS_TO_INSPECT))
		/* A copy of a probe's event would take long to remove, and costs a switch little. */
		if (!event_inspect(binding->gate, bound->items[i], &event) && !event.tracing)
			add_kind(&kinds, &event);
	swapped = time_switch(&kinds, false);
	slowed = time_switch(&kinds, true);
	free(kinds.items);
	return swapped && slowed > swapped ? slowed - swapped : 0;
}

/* Only once: the kernel searches long lists for it, and a fork finds them out of the cache too. */
uint64_t inherited_cost_of_event(int id)
{
	/* That flag spares it a search of the probed tasks, as a new task is spared. */
	const struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT,
					      .config = id,
					      .enable_on_exec = 1 };
	uint64_t start = thread_cpu_ns();
	int event __close = perf_event_open_disabled(attr, 0, -1);

	return event < 0 ? 0 : thread_cpu_ns() - start;
}
