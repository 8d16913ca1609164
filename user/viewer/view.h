/* SPDX-License-Identifier: GPL-2.0-only */
/* What the readers of a recording share. Each returns 0 or -1. */
#ifndef PERFGATE_VIEWER_VIEW_H
#define PERFGATE_VIEWER_VIEW_H

#include "perfdata/windows_reader.h"

struct view {
	char *recording;
	/* The recording has no windows: all its samples are shown, and the file is empty. */
	bool plain;
	struct windows_file file;
	/*
	 * Of the windows that the options match, the @count that are shown are moved to the front
	 * of the file's, in order.
	 */
	size_t matching, count;
	/* They are all typical. */
	bool typical;
	/*
	 * With with_typical among the options, this many typical ones end those shown. In a diff
	 * of a recording that kept every window, they are those outside the range of durations.
	 */
	size_t typical_count;
	/* If two recordings were named, this view is the second, and owns that of the first. */
	struct view *before;
	/* The glob that their labels match, or NULL. */
	const char *label;
	/* They last at least the first and less than the second; 0 is no limit. */
	uint64_t slower_than_ns, faster_than_ns;
	bool json, blocked, by_label;
	/* How many labels to show with by_label, or functions in a diff. */
	size_t top_rows;
	const char *event;
	char *output;
	/* More words for perf script; ends with NULL. */
	char *const *script_options;
};

static inline const struct kept_window *view_window(const struct view *view, size_t index)
{
	return &view->file.windows.items[index];
}

static inline bool view_is_narrowed(const struct view *view)
{
	return view->label || view->slower_than_ns || view->faster_than_ns;
}

/* What to call the windows that are chosen from. */
static inline const char *view_kind(const struct view *view)
{
	if (view->typical)
		return "typical";
	return view->file.slower_than_ns ? "slow" : "kept";
}

int view_windows(const struct view *view);
int view_fold(const struct view *view);
int view_diff(const struct view *view);
int view_report(const struct view *view);

#endif
