/* SPDX-License-Identifier: GPL-2.0-only */
/* Having perf unwind and symbolise a recording. These return 0 or -1. */
#ifndef PERFGATE_VIEWER_ASK_PERF_H
#define PERFGATE_VIEWER_ASK_PERF_H

#include "viewer/profile.h"
#include "viewer/view.h"

/* Quick, so that a wrong choice of event need not wait for the stacks. */
int ask_perf_for_events(const struct view *view, struct profile *profile);
int ask_perf_for_stacks(const struct view *view, struct profile *profile);

/* The shell command that opens @window, or all if NULL, in perf report. UTF-8, to be freed. */
char *perf_report_command(const char *recording, const struct kept_window *window);

#endif
