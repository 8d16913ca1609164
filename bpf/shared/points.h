/* SPDX-License-Identifier: GPL-2.0-only */
/* Points: the places that --from and --to name. */
#ifndef PERFGATE_BPF_SHARED_POINTS_H
#define PERFGATE_BPF_SHARED_POINTS_H

#define MAX_PAIRS 8

/* Point 2N is the --from of pair N, and point 2N + 1 its --to. A set of points is a bit mask. */
#define MAX_POINTS (2 * MAX_PAIRS)

/* The tool copies a program for each place, and replaces this constant with that place's points. */
#define POINTS_PLACEHOLDER 0x706f696e

#endif
