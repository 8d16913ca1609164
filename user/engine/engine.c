// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>

#include "engine/event.h"
#include "gate/bpf_support.h"
#include "util/diag.h"
#include "util/perf_event.h"

const struct engine *const engines[] = {
#define ENGINE(name) (&name##_engine),
#include "engine/engines.h"
#undef ENGINE
};
const size_t nr_engines = ARRAY_SIZE(engines);

char *engine_names(void)
{
	struct strings names __cleanup(strings_free) = {};

	for (size_t i = 0; i < nr_engines; i++)
		strings_add(&names, engines[i]->name);
	return strings_join(&names, ", ", " or ");
}

const struct engine *engine_find(const char *name)
{
	char *names __free = engine_names();

	for (size_t i = 0; i < nr_engines; i++)
		if (!strcmp(engines[i]->name, name))
			return engines[i];
	diag_note("there is no engine '%s'\n  choose %s, or leave --engine out", name, names);
	return NULL;
}

static int cheapest_first(const void *a, const void *b)
{
	const struct engine *const *first = a, *const *second = b;

	return (int)(*first)->cost - (int)(*second)->cost;
}

int binding_init(struct binding *binding, struct gate *gate, const struct engine *wanted)
{
	int event __close = perf_event_open_trial(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	const struct engine *by_cost[ARRAY_SIZE(engines)], *engine = wanted;
	int error = 0;

	if (event < 0)
		return fail_bpf("open a perf event");
	memcpy(by_cost, engines, sizeof(by_cost));
	qsort(by_cost, nr_engines, sizeof(void *), cheapest_first);
	for (size_t i = 0; i < (wanted ? 1 : ARRAY_SIZE(engines)); i++) {
		int gate_fd = -1;

		engine = wanted ?: by_cost[i];
		error = -engine->bind(gate, event, &gate_fd);
		if (error)
			continue;
		/* Keep the trial's binding, or the module would unhook itself and be slow to hook again. */
		if (gate_fd >= 0)
			gate_hold(gate, gate_fd);
		*binding = (struct binding){ .engine = engine, .gate = gate };
		return 0;
	}
	return fail("the %s engine does not work on this kernel: %s\n  %s", engine->name,
		    error == engine->absent_errno ? engine->why_absent : strerror(error),
		    engine->way_out);
}

static int explain_refusal(const char *name, int error)
{
	if (error == -ETIME)
		return fail(
			"the %s engine cannot gate an event whose PMU writes samples in batches\n"
			"  give perf --no-buffering, or choose another event",
			name);
	if (error == -EEXIST)
		return fail(
			"the %s engine cannot gate an event that has a BPF filter or a gate already\n"
			"  leave out --filter, load the module (modprobe perfgate) or boot a patched kernel",
			name);
	errno = -error;
	return fail_bpf("bind one of the profiler's events to the gate");
}

static int explain_filter_refusal(int error)
{
	if (error == -EEXIST)
		return fail(
			"--under cannot gate an event that has a BPF filter already\n"
			"  leave out --filter, or use --in with the module or a patched kernel");
	if (error == -EPROTO)
		return fail(
			"--under kernel:FUNC can read a precise event's stack only from its whole call graph\n"
			"  use --call-graph fp, or name the event without :p, as in -e cycles");
	return explain_refusal(bpf_engine.name, error);
}

bool binding_needs_filter(const struct binding *binding)
{
	return gate_settings(binding->gate)->has_predicates;
}

/* Beside an engine that is not the filter itself. Returns 0 or -errno. */
static int add_filter(const struct binding *binding, int event_fd)
{
	int unused;

	if (binding->engine->is_program)
		return 0;
	if (binding_needs_filter(binding))
		return bpf_engine.bind(binding->gate, event_fd, &unused);
	/*
	 * Behind an early gate the BPF filter costs little, and it drops the samples that fall in
	 * our own probes. An event that refuses a filter merely keeps those.
	 */
	if (binding->engine->comes_first && gate_settings(binding->gate)->has_probes)
		bpf_engine.bind(binding->gate, event_fd, &unused);
	return 0;
}

/* Returns 0 or -errno; -ENOSPC if the event needs a descriptor of its own. */
static int share(const struct binding *binding, int gate_fd, int event_fd)
{
	int error;

	if (gate_fd < 0 || !binding->engine->share)
		return -ENOSPC;
	error = binding->engine->share(gate_fd, event_fd);
	/* The first release of the series and the module refuses the flag. */
	return error == -EINVAL ? -ENOSPC : error;
}

int binding_add(struct binding *binding, int event_fd)
{
	const struct ints *earlier = &binding->gate_fds;
	int latest = earlier->count ? earlier->items[earlier->count - 1] : -1;
	int error = share(binding, latest, event_fd);
	int gate_fd = -1;

	if (error == -ENOSPC)
		error = binding->engine->bind(binding->gate, event_fd, &gate_fd);
	if (error)
		return binding->engine->is_program && binding_needs_filter(binding)
			       ? explain_filter_refusal(error)
			       : explain_refusal(binding->engine->name, error);
	if (gate_fd >= 0) {
		gate_hold(binding->gate, gate_fd);
		list_add(&binding->gate_fds, gate_fd);
	}
	error = add_filter(binding, event_fd);
	if (error)
		return explain_filter_refusal(error);
	list_add(&binding->events, event_fd);
	return 0;
}

int binding_add_revocably(struct binding *binding, int event_fd, int gate_fd)
{
	int error = share(binding, gate_fd, event_fd);

	if (!error)
		return gate_fd;
	if (error == -ENOSPC)
		error = binding->engine->bind_revocably(binding->gate, event_fd, &gate_fd);
	if (error == -EEXIST)
		return fail("one of the profiler's events has a gate already\n"
			    "  end the other perfgate first; 'perfgate list' shows the live gates");
	if (error)
		return explain_refusal(binding->engine->name, error);
	list_add(&binding->gate_fds, gate_fd);
	return gate_fd;
}

/* A BPF link cannot be read: the filter counts in the gate. */
static uint64_t dropped_by(int gate_fd)
{
	uint64_t dropped;

	return read(gate_fd, &dropped, sizeof(dropped)) == sizeof(dropped) ? dropped : 0;
}

void binding_revoke_all_but(struct binding *binding, const struct ints *gate_fds)
{
	struct ints *fds = &binding->gate_fds;
	size_t kept = 0;

	for (size_t i = 0; i < fds->count; i++) {
		int fd = fds->items[i];

		if (sorted_ints_contain(gate_fds, fd)) {
			fds->items[kept++] = fd;
			continue;
		}
		binding->dropped += dropped_by(fd);
		close(fd);
	}
	fds->count = kept;
}

uint64_t binding_dropped(const struct binding *binding)
{
	uint64_t sum = binding->dropped + gate_count(binding->gate, COUNT_FILTER_DROPPED);

	for (size_t i = 0; i < binding->gate_fds.count; i++)
		sum += dropped_by(binding->gate_fds.items[i]);
	return sum;
}

uint64_t binding_lost(const struct binding *binding)
{
	struct event_facts event;
	uint64_t sum = binding->lost;

	for (size_t i = 0; i < binding->events.count; i++)
		if (!event_inspect(binding->gate, binding->events.items[i], &event))
			sum += event.lost;
	return sum;
}

void binding_disable(const struct binding *binding)
{
	for (size_t i = 0; i < binding->events.count; i++)
		ioctl(binding->events.items[i], PERF_EVENT_IOC_DISABLE, 0);
}

bool binding_lost_in_pauses(const struct binding *binding)
{
	struct event_facts event;

	for (size_t i = 0; i < binding->events.count; i++)
		if (!event_inspect(binding->gate, binding->events.items[i], &event) && event.lost &&
		    event.overwrites)
			return true;
	return false;
}

void binding_cancel(struct binding *binding)
{
	while (binding->gate_fds.count)
		gate_release(binding->gate, binding->gate_fds.items[--binding->gate_fds.count]);
	ints_close(&binding->events);
}

void binding_free(struct binding *binding)
{
	ints_close(&binding->events);
	ints_free(&binding->gate_fds);
}
