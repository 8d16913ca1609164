/* SPDX-License-Identifier: GPL-2.0-only */
/* perfgate attach */
#ifndef PERFGATE_ATTACH_ATTACH_H
#define PERFGATE_ATTACH_ATTACH_H

#include "gating/options.h"

/* Gate the profiler @pid until something ends that. Returns 0, or -1 after telling the user why. */
int attach_run(const struct gating_options *options, pid_t pid);

#endif
