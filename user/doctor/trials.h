/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Each trial does to perfgate's own process what a recording does to its target, and
 * undoes it. One that fails returns -1, and has said why as a recording would.
 */
#ifndef PERFGATE_DOCTOR_TRIALS_H
#define PERFGATE_DOCTOR_TRIALS_H

#include "engine/engine.h"

/* A loaded gate with no trigger, or NULL. */
struct gate *trial_gate(void);
int trial_engine(struct gate *gate, const struct engine *engine);
/* With no @gate, it only looks for a perf that is new enough. */
int trial_perf(const struct gate *gate);
int trial_hardware_pmu(void);
int trial_confined_probes(void);

/* These pass only if a window opens and closes. */
int trial_function(void);
int trial_usdt(void);
int trial_syscall(void);
int trial_fentry(void);
int trial_kprobe(void);
int trial_tracepoint(void);
int trial_app(void);
int trial_bpf(void);

#endif
