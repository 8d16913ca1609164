// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "util/memory.h"
#include "viewer/groups.h"

/* No thread has this id, not even one that has been reaped. */
#define LANE_OF_EVERYONE INT64_MAX

static bool is_before(const struct lane_edge *edge, int64_t lane, uint64_t time_ns)
{
	return edge->lane != lane ? edge->lane < lane : edge->time_ns < time_ns;
}

static int compare(const void *first, const void *second)
{
	const struct lane_edge *a = first, *b = second;

	return is_before(b, a->lane, a->time_ns) - is_before(a, b->lane, b->time_ns);
}

void lanes_make(struct lanes *lanes, const struct kept_window *windows, size_t count)
{
	struct lane_edge *starts = xzalloc((count + 1) * sizeof(*starts));
	struct lane_edge *ends = xzalloc((count + 1) * sizeof(*ends));

	for (size_t i = 0; i < count; i++) {
		int64_t lane = windows[i].everyone ? LANE_OF_EVERYONE : windows[i].tid;

		starts[i] = (struct lane_edge){ lane, windows[i].start_ns, windows[i].end_ns, i };
		ends[i] = (struct lane_edge){ .lane = lane, .time_ns = windows[i].end_ns };
	}
	qsort(starts, count, sizeof(*starts), compare);
	qsort(ends, count, sizeof(*ends), compare);
	for (size_t i = 1; i < count; i++)
		if (starts[i].lane == starts[i - 1].lane)
			starts[i].reach_ns = MAX(starts[i].reach_ns, starts[i - 1].reach_ns);
	*lanes = (struct lanes){ starts, ends, count };
}

void lanes_free(struct lanes *lanes)
{
	free(lanes->starts);
	free(lanes->ends);
}

static size_t count_before(const struct lane_edge *edges, size_t count, int64_t lane,
			   uint64_t time_ns)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (is_before(&edges[middle], lane, time_ns))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Returns the lane's last start by @time_ns, and lowers *@until_ns to its next end. */
static int32_t find_in_lane(const struct lanes *lanes, int64_t lane, uint64_t time_ns,
			    uint64_t *until_ns)
{
	size_t begun = count_before(lanes->starts, lanes->count, lane, time_ns + 1), ended;

	if (!begun || lanes->starts[begun - 1].lane != lane ||
	    lanes->starts[begun - 1].reach_ns < time_ns)
		return NO_LANE;
	ended = count_before(lanes->ends, lanes->count, lane, time_ns);
	*until_ns = MIN(*until_ns, lanes->ends[ended].time_ns);
	return (int32_t)begun - 1;
}

bool group_find(const struct lanes *lanes, int tid, uint64_t time_ns, struct window_group *group)
{
	group->until_ns = UINT64_MAX;
	group->own = find_in_lane(lanes, tid, time_ns, &group->until_ns);
	group->everyone = find_in_lane(lanes, LANE_OF_EVERYONE, time_ns, &group->until_ns);
	return group->own != NO_LANE || group->everyone != NO_LANE;
}

uint64_t group_reach(const struct lanes *lanes, const struct window_group *group)
{
	uint64_t own = group->own == NO_LANE ? 0 : lanes->starts[group->own].reach_ns;

	return group->everyone == NO_LANE ? own : MAX(own, lanes->starts[group->everyone].reach_ns);
}
