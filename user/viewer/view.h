/* SPDX-License-Identifier: GPL-2.0-only */
/* What the three readers of a recording share. Each returns 0 or -1. */
#ifndef PERFGATE_VIEWER_VIEW_H
#define PERFGATE_VIEWER_VIEW_H

#include "perfdata/windows_reader.h"

struct view {
	char *recording;
	/* The recording has no windows: all its samples are shown, and the file is empty. */
	bool plain;
	struct windows_file file;
	/*
	 * The windows that the options match are moved to the front of the file's, in order.
	 * The first @count of them are shown.
	 */
	size_t matching, count;
	/* They are all typical, or none is. */
	bool typical;
	/* The glob that their labels match, or NULL. */
	const char *label;
	bool json, blocked, by_label;
	/* With by_label, how many labels to show. */
	size_t top_labels;
	const char *event;
	char *output;
	/* More words for perf script; ends with NULL. */
	char *const *script_options;
};

static inline const struct kept_window *view_window(const struct view *view, size_t index)
{
	return &view->file.windows.items[index];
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
int view_report(const struct view *view);

#endif
