/* SPDX-License-Identifier: GPL-2.0-only */
/* Points at the kernel's static tracepoints. */
#ifndef PERFGATE_PROBE_TRACEPOINT_PROBES_H
#define PERFGATE_PROBE_TRACEPOINT_PROBES_H

#include "gate/gate.h"
#include "probe/readings.h"

struct tracepoint {
	char *name;
	/* Mask of the --from and --to points that name it. */
	uint16_t points;
	/* The first of its readings. */
	uint16_t readings;
};

struct tracepoint_probes {
	struct tracepoint *items;
	size_t count;
};

/* probe/probes.h describes these. */
int tracepoint_probes_add(struct tracepoint_probes *probes, struct readings *readings,
			  const struct btf *btf, const struct span *span, const char *name);
void tracepoint_probes_describe(const struct tracepoint_probes *probes, FILE *out);
void tracepoint_probes_configure(const struct tracepoint_probes *probes, struct gate *gate);
int tracepoint_probes_attach(const struct tracepoint_probes *probes, struct gate *gate);
void tracepoint_probes_free(struct tracepoint_probes *probes);

#endif
