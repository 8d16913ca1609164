/* SPDX-License-Identifier: GPL-2.0-only */
/* On a CPU with several kinds of core, perf opens an event once for each kind's PMU. */
#ifndef PERFGATE_VIEWER_PMUS_H
#define PERFGATE_VIEWER_PMUS_H

#include "util/list.h"

/*
 * The name under which events->items[@index] is added to its like on other PMUs, as cycles:u for
 * cpu_atom/cycles/u; or its own if there is none. To be freed.
 */
char *event_across_pmus(const struct strings *events, size_t index);

#endif
