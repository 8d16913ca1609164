/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFGATE_PERF_DEFAULT_EVENT_H
#define PERFGATE_PERF_DEFAULT_EVENT_H

#include "util/target.h"

/*
 * What to ask @perf for, so that it samples the event that it would by itself, though not
 * precisely. perf diff pairs only equal events.
 */
const char *default_event(char *perf, const struct target *target);

#endif
