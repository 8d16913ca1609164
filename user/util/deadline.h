/* SPDX-License-Identifier: GPL-2.0-only */
/* Converting times on the monotonic clock, for poll() and for messages. */
#ifndef PERFGATE_UTIL_DEADLINE_H
#define PERFGATE_UTIL_DEADLINE_H

#include <limits.h>
#include <sys/param.h>

#include "util/process.h"

#define NS_PER_MS 1000000ULL
#define NEVER UINT64_MAX

static inline uint64_t ms_rounded_up(uint64_t ns)
{
	return ns / NS_PER_MS + !!(ns % NS_PER_MS);
}

static inline int ms_until(uint64_t deadline)
{
	uint64_t now = monotonic_ns();

	return deadline <= now ? 0 : (int)MIN(ms_rounded_up(deadline - now), INT_MAX);
}

#endif
