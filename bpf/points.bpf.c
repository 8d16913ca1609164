// SPDX-License-Identifier: GPL-2.0-only
/* Points in the kernel: tracepoints, and functions' entries and returns. */
#include "points.h"

/*
 * Never attached. Before Linux 6.10 a tracepoint has no cookie, so the tool loads a
 * copy for each place, of the type that the place needs and with its points filled in.
 */
SEC("?model")
int perfgate_point(void *ctx)
{
	__u64 points;

	asm volatile("%0 = %1" : "=r"(points) : "i"(POINTS_PLACEHOLDER));
	points_hit(points, place_of_copy(ctx));
	return 0;
}
