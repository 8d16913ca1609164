// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <errno.h>
#include <string.h>

#include "gate/bpf_support.h"
#include "probe/points.h"
#include "probe/tracepoint_probes.h"
#include "util/diag.h"

#define MAX_TRACEPOINTS 64

int tracepoint_probes_add(struct tracepoint_probes *probes, struct readings *readings,
			  const struct btf *btf, const struct span *span, const char *name)
{
	struct arguments arguments;
	size_t i = 0;

	while (i < probes->count && strcmp(probes->items[i].name, name) != 0)
		i++;
	if (i == MAX_TRACEPOINTS)
		return fail("more than %d tracepoints match\n  narrow the glob", MAX_TRACEPOINTS);
	if (i == probes->count)
		list_add(probes, (struct tracepoint){ .name = xstrdup(name) });
	probes->items[i].points |= span_point_mask(span);
	arguments_of_tracepoint(&arguments, btf, name);
	return readings_add(readings, &probes->items[i].readings, span, &arguments);
}

void tracepoint_probes_describe(const struct tracepoint_probes *probes, FILE *out)
{
	for (size_t i = 0; i < probes->count; i++) {
		char *place __free = xformat("tracepoint %s", probes->items[i].name);

		points_describe(probes->items[i].points, place, out);
	}
}

void tracepoint_probes_configure(const struct tracepoint_probes *probes, struct gate *gate)
{
	if (probes->count)
		points_configure(gate);
}

static int attach_one(const struct tracepoint *tracepoint, struct gate *gate)
{
	const struct program_kind raw = { .type = BPF_PROG_TYPE_RAW_TRACEPOINT };
	int program = points_load_copy(points_program(gate), raw, tracepoint->points,
				       tracepoint->readings);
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

int tracepoint_probes_attach(const struct tracepoint_probes *probes, struct gate *gate)
{
	for (size_t i = 0; i < probes->count; i++)
		if (attach_one(&probes->items[i], gate))
			return -1;
	return 0;
}

void tracepoint_probes_free(struct tracepoint_probes *probes)
{
	for (size_t i = 0; i < probes->count; i++)
		free(probes->items[i].name);
	free(probes->items);
}
