/* SPDX-License-Identifier: GPL-2.0-only */
/* What a probe on user code costs on this machine, timed on three instructions of our own. */
#ifndef PERFGATE_PROBE_COST_H
#define PERFGATE_PROBE_COST_H

#include "gate/gate.h"

enum {
	/* One trap: the kernel or our program carries out the probed instruction. */
	HIT_EMULATED,
	/* Two traps: the processor single-steps it. */
	HIT_STEPPED,
	/* On a return, which is one or the other, depending on the kernel. */
	HIT_RETURN,
	NR_HIT_KINDS
};

struct probe_cost {
	/* Whether the file holds our instructions, at these offsets. */
	bool ready;
	int file;
	uint64_t offsets[NR_HIT_KINDS];
	/* 0 if it could not be measured. */
	uint64_t ns[NR_HIT_KINDS];
};

/* Write the instructions at page offsets that no real probe uses. If @cost is then ready, probe them. */
void probe_cost_prepare(struct probe_cost *cost, const struct settings *settings);
/* Once the probes are in perfgate, and before they are in any other task. */
void probe_cost_measure(struct probe_cost *cost);
/* What a hit costs beyond that, at present, if it has to search the whole list of probed tasks. */
uint64_t probe_cost_of_search(const struct probe_cost *cost);
void probe_cost_free(struct probe_cost *cost);

#endif
