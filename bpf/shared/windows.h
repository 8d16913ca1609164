/* SPDX-License-Identifier: GPL-2.0-only */
/* Windows: the stretches of time for which a trigger lets samples through. */
#ifndef PERFGATE_BPF_SHARED_WINDOWS_H
#define PERFGATE_BPF_SHARED_WINDOWS_H

#include <linux/types.h>

#include "points.h"

/* Who opens a window. Each opener has its own, so that none can close another's. */
enum opener {
	/* All the spans that --in names share one. */
	OPENER_SPANS,
	/* perfgate_begin() and perfgate_end(). */
	OPENER_APP,
	/* The user's BPF program. */
	OPENER_PROGRAM,
	/* The first --from and --to pair; the others follow. */
	OPENER_PAIRS,
	NR_OPENERS = OPENER_PAIRS + MAX_PAIRS,
};

/* The window was open in the parent at a fork, and only the parent counts it. */
#define WINDOW_INHERITED 1
#define WINDOW_OPEN 2
/* The window belongs to the whole gate, not to one thread. */
#define WINDOW_SHARED 4
#define WINDOW_FLAG_BITS 3

struct window {
	/* 0 while shut. Otherwise WINDOW_* flags and, above them, the start time if it is timed. */
	__u64 state;
	/* Who opened it: the process id in the upper half, and the thread id in the lower. */
	__u64 owner;
};

static inline __u64 window_start(__u64 state)
{
	return state >> WINDOW_FLAG_BITS;
}

/* How the programs report a slow or still open window to the tool. */
struct window_record {
	/* As in struct window. */
	__u64 state, owner;
	/* 0 if it is still open. */
	__u64 end;
	__u32 opener;
	__u32 abandoned;
	char thread[16];
};

#endif
