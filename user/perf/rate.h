/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How often to sample, if the user does not say.
 *
 * Given a frequency, the kernel adapts a hardware event's period to the wall time between samples,
 * sleep included. A thread that works in bursts then takes a whole second's interrupts in those
 * bursts, which are the windows being timed. So cycles get a fixed period instead.
 */
#ifndef PERFGATE_PERF_RATE_H
#define PERFGATE_PERF_RATE_H

#include <stdint.h>

/* The prime nearest below perf's own 4000, which aliases with periodic work. */
#define DEFAULT_HZ 3989

/* The period for @events, as -e has them; or 0 if they must be sampled at DEFAULT_HZ. */
uint64_t rate_default_period(const char *events);
/* How long a running thread takes for @cycles, at the speed that this CPU had when first asked. */
uint64_t rate_cycles_to_ns(uint64_t cycles);

#endif
