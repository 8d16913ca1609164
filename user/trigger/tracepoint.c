// SPDX-License-Identifier: GPL-2.0-only
/* tracepoint:SYSTEM:NAME */
#include <bpf/bpf.h>
#include <fnmatch.h>
#include <string.h>

#include "gate/bpf_support.h"
#include "gate/skeleton.h"
#include "probe/points.h"
#include "trigger/trigger.h"
#include "util/diag.h"

#define MAX_TRACEPOINTS 64

static int add_tracepoint(struct triggers *triggers, const char *name, __u16 point)
{
	for (size_t i = 0; i < triggers->tracepoints.count; i++) {
		if (!strcmp(triggers->tracepoints.items[i].name, name)) {
			triggers->tracepoints.items[i].points |= point;
			return 0;
		}
	}
	if (triggers->tracepoints.count == MAX_TRACEPOINTS)
		return fail("more than %d tracepoints match\n  narrow the glob", MAX_TRACEPOINTS);
	list_add(&triggers->tracepoints, (struct tracepoint){ xstrdup(name), point });
	return 0;
}

static int tracepoint_resolve(struct triggers *triggers, const char *pattern, const struct use *use)
{
	FILE *events __fclose = tracefs_list_events();
	struct suggestion suggestion = { .typed = pattern };
	char *line __free = NULL, *hint __free = NULL;
	bool found = false;
	size_t size = 0;

	if (!strchr(pattern, ':'))
		return fail("'%s' is not a tracepoint's whole name\n"
			    "  write tracepoint:SYSTEM:NAME, as 'perf list tracepoint' shows it",
			    pattern);
	/* Without tracefs, only attaching can tell. */
	if (!events)
		return add_tracepoint(triggers, pattern, use->point);
	while (getline(&line, &size, events) > 0) {
		line[strcspn(line, "\n")] = '\0';
		if (fnmatch(pattern, line, 0)) {
			suggestion_offer(&suggestion, line);
			continue;
		}
		if (add_tracepoint(triggers, line, use->point))
			return -1;
		found = true;
	}
	if (found)
		return 0;
	hint = suggestion_hint(&suggestion,
			       "tracepoint:", "'perf list tracepoint' shows this kernel's");
	return fail("no tracepoint '%s'\n  %s", pattern, hint);
}

static void tracepoint_describe(const struct triggers *triggers, FILE *out)
{
	for (size_t i = 0; i < triggers->tracepoints.count; i++) {
		const struct tracepoint *tracepoint = &triggers->tracepoints.items[i];
		char *place __free = xformat("tracepoint %s", tracepoint->name);

		points_describe(tracepoint->points, place, out);
	}
}

static void tracepoint_configure(struct triggers *triggers __maybe_unused, struct gate *gate)
{
	bpf_program__set_autoload(gate_programs(gate)->progs.perfgate_point, true);
}

static int attach_one(const struct tracepoint *tracepoint, struct gate *gate)
{
	const struct program_kind raw = { .type = BPF_PROG_TYPE_RAW_TRACEPOINT };
	int program = points_load_copy(gate_programs(gate)->progs.perfgate_point, raw,
				       tracepoint->points);
	int link;

	if (program < 0)
		return fail_bpf("load a tracepoint's program");
	gate_hold_program(gate, program);
	link = bpf_raw_tracepoint_open(strchr(tracepoint->name, ':') + 1, program);
	if (link < 0 && errno == ENOENT)
		return fail("%s is no static tracepoint of this kernel\n"
			    "  for a probe event, name its function: FILE:FUNC or kernel:FUNC",
			    tracepoint->name);
	if (link < 0)
		return fail_bpf("attach to a tracepoint");
	gate_hold(gate, link);
	return 0;
}

static int tracepoint_attach(struct triggers *triggers, struct gate *gate)
{
	for (size_t i = 0; i < triggers->tracepoints.count; i++)
		if (attach_one(&triggers->tracepoints.items[i], gate))
			return -1;
	return 0;
}

static void tracepoint_free(struct triggers *triggers)
{
	for (size_t i = 0; i < triggers->tracepoints.count; i++)
		free(triggers->tracepoints.items[i].name);
	free(triggers->tracepoints.items);
}

const struct trigger_kind tracepoint_trigger = {
	.prefix = "tracepoint:",
	.resolve = tracepoint_resolve,
	.describe = tracepoint_describe,
	.configure = tracepoint_configure,
	.attach = tracepoint_attach,
	.free = tracepoint_free,
};
