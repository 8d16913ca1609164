/* SPDX-License-Identifier: GPL-2.0-only */
/* Which functions make one set of stacks cost more than another. docs/reading.md has the rule. */
#ifndef PERFGATE_VIEWER_COMPARE_H
#define PERFGATE_VIEWER_COMPARE_H

#include "viewer/profile.h"

enum {
	BEFORE,
	AFTER,
	NR_SIDES
};
enum {
	SAMPLED,
	BLOCKED,
	NR_MEASURES
};

struct side {
	const struct profile *profile;
	/* The sampled event's index in that profile. */
	int event;
	/* What its weights are divided by: its calls, or 1 for a recording without windows. */
	size_t divisor;
	/* As in the windows file, or NULL. */
	const char *triggers;
};

/* Not divided. A sample counts once, however often its stack has the function. */
struct cost {
	double total, self, squares;
	uint64_t samples;
};

struct compared {
	/* Starts with an enum frame_kind. */
	const char *frame;
	struct cost costs[NR_SIDES][NR_MEASURES];
	/* These are divided, and are sums over the measures. */
	double added, variance;
	/* The fewest frames that any stack has above it. */
	size_t depth;
	/* The number of the last stack that it was counted for. */
	size_t last_stack;
	/* Has any stack of that side got it, whatever its event? */
	bool on_side[NR_SIDES];
	bool gated, passes_on;
};

struct comparison {
	/* Set by the caller. Two measures are added together, so both must be nanoseconds. */
	const struct side *sides;
	bool measures[NR_MEASURES];

	/* Every sample of each side. */
	struct compared all;
	/* The one that explains the difference comes first. */
	struct {
		struct compared *items;
		size_t count;
	} functions;
	struct keys frames;
};

void comparison_make(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

/* Is the difference under two standard errors? */
static inline bool too_few_samples(const struct compared *function)
{
	return function->added * function->added < 4 * function->variance;
}

#endif
