/* SPDX-License-Identifier: GPL-2.0-only */
/* What perfgate diff has found, between diff.c and the two ways to print it. */
#ifndef PERFGATE_VIEWER_DIFF_H
#define PERFGATE_VIEWER_DIFF_H

#include "viewer/compare.h"
#include "viewer/view.h"

/* A side's windows. The times are means. */
struct calls {
	const struct view *view;
	/* "slow", "typical", "kept", "chosen" or "other"; "all" without windows. */
	const char *kind;
	size_t count;
	double wall_ns, on_cpu_ns, off_cpu_ns;
};

struct diff {
	const struct view *view;
	struct profile profiles[NR_SIDES];
	struct side sides[NR_SIDES];
	struct calls calls[NR_SIDES];
	const char *event;
	/* Are the event's periods nanoseconds? If not, blocked time needs a table of its own. */
	bool event_is_time;
	struct comparison tables[NR_MEASURES];
	size_t table_count;
	struct strings notes;
};

/* One probe counts only the calls that a sample saw. */
static inline bool counts_all_calls(const struct windows_file *file)
{
	return file->complete && !file->lower_bounds;
}

static inline double diff_each(const struct diff *diff, int side, double weight)
{
	return weight / (double)diff->sides[side].divisor;
}

static inline double diff_total(const struct diff *diff, const struct compared *function, int side)
{
	return diff_each(diff, side,
			 function->costs[side][SAMPLED].total +
				 function->costs[side][BLOCKED].total);
}

static inline double diff_share(const struct diff *diff, const struct comparison *table,
				const struct compared *function, int side)
{
	double all = diff_total(diff, &table->all, side);

	return all ? diff_total(diff, function, side) / all : 0;
}

void diff_print_text(const struct diff *diff);
void diff_print_json(const struct diff *diff);

#endif
