/* SPDX-License-Identifier: GPL-2.0-only */
/* The calls that --under times with one probe. */
#ifndef PERFGATE_BPF_SHARED_CALLS_H
#define PERFGATE_BPF_SHARED_CALLS_H

#include "labels.h"

/* The least recently used are forgotten first. */
#define MAX_TIMED_CALLS 16384

/* Names a place on a stack, which one call after another may take. */
struct call_key {
	__u64 address_space, cfa;
};

/* What the probe knows of the latest call in one place. */
struct timed_call {
	/* 0 if it began before the recording. */
	__u64 start;
	/* The state that its window is to have. Whoever reports or opens that takes it, and leaves 0. */
	__u64 unclaimed;
	__u64 waited_before;
	__u64 probe_address;
	/* The kernel's own id of the thread that made it. */
	__u64 tid;
	/* Only if --typical has chosen it: as in struct window_record. */
	__u64 owner;
	char thread[16];
	struct label label;
};

/* What a thread keeps, beside its window. */
struct seen_call {
	__u64 cfa, start;
	/* How often the thread had left a CPU when it was last seen in the call. */
	__u64 switches;
	/* The thread's latest call that --typical has chosen. */
	struct call_key chosen;
};

#endif
