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
	/* The windows to show, as indexes into the file's. */
	size_t first, count;
	bool json, blocked;
	const char *event;
	char *output;
	/* More words for perf script; ends with NULL. */
	char *const *script_options;
};

int view_windows(const struct view *view);
int view_fold(const struct view *view);
int view_report(const struct view *view);

#endif
