/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Each trial does to perfgate's own process what a recording does to its target, and
 * undoes it. One that fails returns -1, and has said why as a recording would.
 */
#ifndef PERFGATE_DOCTOR_TRIALS_H
#define PERFGATE_DOCTOR_TRIALS_H

#include "gating/gating.h"

int trial_engine(struct gate *gate, const struct engine *engine);
/* With no @gate, it only looks for a perf that is new enough. */
int trial_perf(const struct gate *gate);
int trial_hardware_pmu(void);
int trial_confined_probes(void);

/* It passes only if a window opens and closes. */
int trial_trigger(const struct trigger_trial *trial);
/* It passes only if one page fault is found to be under a function, and another not. */
int trial_walk(void);

#endif
