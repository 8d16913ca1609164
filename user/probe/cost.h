/* SPDX-License-Identifier: GPL-2.0-only */
/* What a probe on user code costs on this machine, timed on two instructions of our own. */
#ifndef PERFGATE_PROBE_COST_H
#define PERFGATE_PROBE_COST_H

#include "gate/gate.h"

enum {
	/* The kernel or we carry out the instruction; or it takes a single step, and a second trap. */
	PROBE_EMULATED,
	PROBE_STEPPED,
	NR_PROBE_SORTS
};

struct probe_cost {
	/* Whether the file holds our two instructions, at these offsets. */
	bool ready;
	int file;
	uint64_t offsets[NR_PROBE_SORTS];
	/* 0 if it could not be measured. */
	uint64_t ns[NR_PROBE_SORTS];
};

/* Choose places that no job of the first set has. Probe them if that makes @cost ready. */
void probe_cost_prepare(struct probe_cost *cost, const struct settings *settings);
/* Once the probes are attached. */
void probe_cost_measure(struct probe_cost *cost);
void probe_cost_free(struct probe_cost *cost);

#endif
