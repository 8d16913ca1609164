/* SPDX-License-Identifier: GPL-2.0-only */
/* One window as a line of the windows file. */
#ifndef PERFGATE_SIEVE_WINDOW_LINE_H
#define PERFGATE_SIEVE_WINDOW_LINE_H

#include "sieve/timeline.h"

/* What all lines share. */
struct line_context {
	/* The events' names as JSON strings, by their number in the stream. */
	struct strings events;
	/* Added to a time of CLOCK_MONOTONIC, it gives the time of day. */
	uint64_t to_unix_ns;
};

void window_line_add(struct bytes *lines, const struct timed_window *window,
		     const struct line_context *context);

#endif
