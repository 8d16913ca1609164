/* SPDX-License-Identifier: GPL-2.0-only */
/* Choosing and grouping windows by their labels. */
#ifndef PERFGATE_VIEWER_BY_LABEL_H
#define PERFGATE_VIEWER_BY_LABEL_H

#include "perfdata/windows_reader.h"

struct label_group {
	/* Fastest first. There is at least one. */
	const struct kept_window **windows;
	size_t count;
	uint64_t total_ns;
};

struct label_groups {
	/* The greatest total first. */
	struct label_group *items;
	size_t count;
	const struct kept_window **windows;
	size_t window_count;
};

/* A number matches in decimal. A window with no label, or an unreadable one, never does. */
bool label_matches(const struct kept_window *window, const char *glob);

/* Inherited windows are left out, as they are of every total. */
void label_groups_make(struct label_groups *groups, const struct kept_window *windows,
		       size_t count);
void label_groups_free(struct label_groups *groups);

/* The duration of the nearest rank, given in hundredths of a percent. */
uint64_t label_group_percentile(const struct label_group *group, unsigned int hundredths);

#endif
