/* SPDX-License-Identifier: GPL-2.0-only */
/* What a probe on user code costs on this machine, timed on two instructions of our own. */
#ifndef PERFGATE_PROBE_COST_H
#define PERFGATE_PROBE_COST_H

#include "gate/gate.h"

enum {
	/* One trap: the kernel or our program carries out the probed instruction. */
	HIT_EMULATED,
	/* Two traps: the processor single-steps it. */
	HIT_STEPPED,
	NR_HIT_KINDS
};

struct probe_cost {
	/* Whether the file holds our two instructions, at these offsets. */
	bool ready;
	int file;
	uint64_t offsets[NR_HIT_KINDS];
};

/* Write the instructions at page offsets that no real probe uses. If @cost is then ready, probe them. */
void probe_cost_prepare(struct probe_cost *cost, const struct settings *settings);
/* At any time once the probes are attached. Leaves @ns alone if they cannot be timed. */
void probe_cost_measure(const struct probe_cost *cost, uint64_t ns[NR_HIT_KINDS]);
void probe_cost_free(struct probe_cost *cost);

#endif
