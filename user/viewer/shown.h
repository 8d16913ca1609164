/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's values as people read them, in a terminal or on the page. */
#ifndef PERFGATE_VIEWER_SHOWN_H
#define PERFGATE_VIEWER_SHOWN_H

#include "perfdata/windows_reader.h"

/* Returned by value, so that one printf() can take several. */
struct shown {
	char text[48];
};

struct shown duration(uint64_t ns);
/* The same, marked if the file's durations are lower bounds. */
struct shown wall_time(const struct windows_file *file, uint64_t ns);

struct local_time {
	char date[16], time[24], zone[8];
};

struct local_time local_time(uint64_t unix_ns);

/*
 * These are to be freed. What could steer a terminal, reorder a line or go unseen is escaped, as
 * \n, \x1b or \u{202e}.
 */
char *shown_lines(const char *text);
/* Text is quoted, so that none can pass for a number or a mark. */
char *shown_label(const struct kept_window *window);

#endif
