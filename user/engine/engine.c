// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include "engine/event.h"
#include "gate/kernel.h"
#include "util/diag.h"
#include "util/perf_event.h"

/* Cheapest first. */
static const struct engine *const engines[] = { &patch_engine, &module_engine, &bpf_engine };

const struct engine *engine_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(engines); i++)
		if (!strcmp(engines[i]->name, name))
			return engines[i];
	diag_note("there is no engine '%s'\n  choose patch, module or bpf, or leave --engine out",
		  name);
	return NULL;
}

static const char *why_absent(int error)
{
	if (error == -ENOTTY)
		return "it has no sample gates";
	return error == -ENOENT ? "perfgate.ko is not loaded" : strerror(-error);
}

int binding_init(struct binding *binding, struct gate *gate, const struct engine *wanted)
{
	int event __close = perf_event_open_trial(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	const struct engine *engine = NULL;
	int error = 0;

	if (event < 0)
		return kernel_explain("open a perf event");
	for (size_t i = 0; i < ARRAY_SIZE(engines); i++) {
		int gate_fd __close = -1;

		engine = wanted ?: engines[i];
		error = engine->bind(gate, event, &gate_fd);
		if (!error) {
			/* Or the module would take its hook out, and slowly put it back. */
			if (gate_fd >= 0)
				gate_hold(gate, take_fd(&gate_fd));
			*binding = (struct binding){ .engine = engine, .gate = gate };
			return 0;
		}
		if (wanted)
			break;
	}
	return fail("the %s engine does not work on this kernel: %s\n  %s", engine->name,
		    why_absent(error), engine->requirement);
}

int binding_add(struct binding *binding, int event_fd)
{
	const char *name = binding->engine->name;
	int gate_fd = -1;
	int error = binding->engine->bind(binding->gate, event_fd, &gate_fd);

	if (error == -ETIME)
		return fail(
			"the %s engine cannot gate an event whose PMU writes samples in batches\n"
			"  choose another event, or sample by frequency (-F)",
			name);
	if (error == -EEXIST)
		return fail(
			"the %s engine cannot gate an event that has a BPF filter or a gate already\n"
			"  leave out --filter, load the module (modprobe perfgate) or boot a patched kernel",
			name);
	if (error) {
		errno = -error;
		return kernel_explain("bind one of perf's events to the gate");
	}
	if (gate_fd >= 0) {
		gate_hold(binding->gate, gate_fd);
		list_add(&binding->gate_fds, gate_fd);
	}
	list_add(&binding->events, event_fd);
	return 0;
}

uint64_t binding_dropped(const struct binding *binding)
{
	uint64_t sum = gate_count(binding->gate, COUNT_FILTER_DROPPED), dropped;

	for (size_t i = 0; i < binding->gate_fds.count; i++)
		if (read(binding->gate_fds.items[i], &dropped, sizeof(dropped)) == sizeof(dropped))
			sum += dropped;
	return sum;
}

uint64_t binding_lost(const struct binding *binding)
{
	struct event_facts event;
	uint64_t sum = 0;

	for (size_t i = 0; i < binding->events.count; i++)
		if (!event_inspect(binding->gate, binding->events.items[i], &event))
			sum += event.lost;
	return sum;
}

void binding_free(struct binding *binding)
{
	ints_close(&binding->events);
	ints_free(&binding->gate_fds);
}
