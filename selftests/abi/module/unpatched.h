/* SPDX-License-Identifier: GPL-2.0-only */
/* Given with -include, this lets the test PMU build for a kernel without the series. */
#include <linux/perf_event.h>

#ifndef PERF_EV_CAP_BATCHED
#define PERF_EV_CAP_BATCHED 0
#endif

#ifndef PERF_PMU_CAP_AUX_PAUSE
#define PERF_PMU_CAP_AUX_PAUSE 0
#define PERF_EF_PAUSE 0
#define PERF_EF_RESUME 0
#endif
