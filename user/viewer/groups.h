/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Naming the group of windows that share a sample, in a few bytes however many they are.
 *
 * A lane holds the windows of one thread, or those that take in every thread. A sample's windows
 * are in two lanes at most: those of each that have begun and not yet ended. page/groups.js
 * turns a name back into an answer.
 */
#ifndef PERFGATE_VIEWER_GROUPS_H
#define PERFGATE_VIEWER_GROUPS_H

#include "perfdata/windows_reader.h"

#define NO_LANE (-1)

struct lane_edge {
	int64_t lane;
	uint64_t time_ns;
	/* The latest end of this window and of those that began before it in its lane. */
	uint64_t reach_ns;
	size_t window;
};

struct lanes {
	/* Each is sorted by lane, and then by time. */
	struct lane_edge *starts, *ends;
	size_t count;
};

/* The windows of two lanes, up to a place in each, that last until @until_ns or longer. */
struct window_group {
	/* Indexes of starts, or NO_LANE if that lane has no window open. */
	int32_t own, everyone;
	uint64_t until_ns;
};

void lanes_make(struct lanes *lanes, const struct kept_window *windows, size_t count);
void lanes_free(struct lanes *lanes);

/* Returns false if no window holds a sample of @tid at @time_ns. */
bool group_find(const struct lanes *lanes, int tid, uint64_t time_ns, struct window_group *group);
/* When the last of its windows ends. */
uint64_t group_reach(const struct lanes *lanes, const struct window_group *group);

#endif
