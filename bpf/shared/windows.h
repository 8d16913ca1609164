/* SPDX-License-Identifier: GPL-2.0-only */
/* Windows: the stretches of time for which a trigger lets samples through. */
#ifndef PERFGATE_BPF_SHARED_WINDOWS_H
#define PERFGATE_BPF_SHARED_WINDOWS_H

#include <linux/types.h>

#include "labels.h"
#include "points.h"

/* Who opens a window. Each opener has its own, so that none can close another's. */
enum opener {
	/* All the spans that --in names share one. */
	OPENER_SPANS,
	/* perfgate_begin() and perfgate_end(). */
	OPENER_APP,
	/* The user's BPF program. */
	OPENER_PROGRAM,
	/* A call that --under times with one probe. Its window changes no word. */
	OPENER_UNDER,
	/* The first --from and --to pair; the others follow. */
	OPENER_PAIRS,
	NR_OPENERS = OPENER_PAIRS + MAX_PAIRS,
};

/* The window was open in the parent at a fork, and only the parent counts it. */
#define WINDOW_INHERITED 1
#define WINDOW_OPEN 2
/* The window belongs to the whole gate, not to one thread. */
#define WINDOW_SHARED 4
/* --typical has chosen it, so it is kept even if it is fast. */
#define WINDOW_TYPICAL 8
#define WINDOW_FLAG_BITS 4

/* In place of a time spent waiting for a CPU. */
#define WAIT_UNKNOWN (~0ULL)

struct window {
	/* 0 while shut. Otherwise WINDOW_* flags and, above them, the start time if it is timed. */
	__u64 state;
	/* Who opened it: the process id in the upper half, and the thread id in the lower. */
	__u64 owner;
	/* How long its owner had ever waited for a CPU when it opened, or WAIT_UNKNOWN. */
	__u64 waited_before;
	/* For OPENER_UNDER: the last time at which its call is known to have been under way. */
	__u64 seen_until;
};

struct window_labels {
	struct label of[NR_OPENERS];
};

#define MAX_KEYED_WINDOWS 65536

/* Names a window of a pair with --key. */
struct window_key {
	/* Tells apart the threads or processes whose values these are. */
	__u64 holder;
	__u64 value;
	__u64 opener;
};

struct keyed_window {
	struct window window;
	char thread[16];
	struct label label;
};

static inline __u64 window_start(__u64 state)
{
	return state >> WINDOW_FLAG_BITS;
}

/* How the programs report a kept or still open window to the tool. */
struct window_record {
	/* As in struct window. */
	__u64 state, owner, seen_until;
	/* 0 if it is still open. */
	__u64 end;
	/* Its value of --key, if @keyed. */
	__u64 key;
	/* How long its owner waited for a CPU during it, or WAIT_UNKNOWN. */
	__u64 waited_ns;
	__u32 opener;
	__u16 abandoned, keyed;
	char thread[16];
};

/* What is sent instead if windows may have labels. */
struct labelled_record {
	struct window_record record;
	struct label label;
};

static inline void record_init(struct window_record *record, const struct window *window,
			       __u64 state, __u32 opener)
{
	__builtin_memset(record, 0, sizeof(*record));
	record->state = state;
	record->owner = window->owner;
	record->seen_until = window->seen_until;
	record->waited_ns = WAIT_UNKNOWN;
	record->opener = opener;
}

static inline struct window_record record_of(const struct window *window, __u64 state, __u32 opener)
{
	struct window_record record;

	record_init(&record, window, state, opener);
	return record;
}

static inline struct window_record keyed_record(const struct window_key *key,
						const struct keyed_window *keyed)
{
	struct window_record record = record_of(&keyed->window, keyed->window.state, key->opener);

	record.key = key->value;
	record.keyed = 1;
	__builtin_memcpy(record.thread, keyed->thread, sizeof(record.thread));
	return record;
}

#endif
