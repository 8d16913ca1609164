/* SPDX-License-Identifier: GPL-2.0-only */
/* An index of time intervals, to find the windows that a sample belongs to. A zeroed one is empty. */
#ifndef PERFGATE_UTIL_INTERVALS_H
#define PERFGATE_UTIL_INTERVALS_H

#include <stdint.h>

#include "util/list.h"

/* In place of a thread's id: the interval holds the samples of all threads. */
#define EVERYONE UINT32_MAX

struct interval {
	/* Both are inside it. */
	uint64_t start, end;
	uint32_t tid;
	/* The caller's number for it, which searches return. */
	int number;
};

struct intervals {
	struct interval_entry *entries;
	size_t count;
	struct ints found;
};

/* Empty the index, and make room for @capacity intervals. Add them, then call intervals_index(). */
void intervals_reset(struct intervals *intervals, size_t capacity);
void intervals_add(struct intervals *intervals, struct interval interval);
/* This takes linear time if they were added in order of thread and then of start. */
void intervals_index(struct intervals *intervals);

/*
 * The numbers of the intervals of @tid, and of EVERYONE, that hold @time. The list belongs to
 * the index and lasts until the next search. The caller may remove from it, but not add.
 */
struct ints *intervals_find(struct intervals *intervals, uint32_t tid, uint64_t time);

void intervals_free(struct intervals *intervals);

#endif
