/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The stacks of a recording, weighed by window. Windows may overlap, so weight goes to the group
 * of windows that share it, and any choice of windows counts each sample once.
 * In a recording without windows, a group is instead a bin of time: see bins.h.
 */
#ifndef PERFGATE_VIEWER_PROFILE_H
#define PERFGATE_VIEWER_PROFILE_H

#include "perfdata/windows_reader.h"
#include "util/list.h"
#include "viewer/groups.h"
#include "viewer/keys.h"

#define NO_PARENT (-1)
#define EVENT_BLOCKED (-1)

/* A stack. Its parent, the stack without the last frame, has a lower number. */
struct profile_node {
	int32_t parent, frame;
};

struct profile_cell {
	int32_t group, event, node;
};

/* What a cell's weight is made of, from which its sampling error follows. */
struct profile_spread {
	uint64_t samples;
	/* The sum of each sample's weight squared. */
	double squares;
};

/*
 * A wait went on for @ns after its group's until_ns. Its cell has that time too, so a choice of
 * windows that ends sooner must take some back.
 */
struct profile_overrun {
	int32_t group, node;
	uint64_t ns;
};

/* For EVENT_BLOCKED, the weight is the nanoseconds that the thread then stayed off the CPU. */
struct profile_sample {
	uint64_t time_ns, weight;
	int32_t event, node;
};

struct profile {
	/* The sampled events, without the one that gives the blocked stacks. */
	struct strings events;
	/* perf's names for them before profile_join_pmus(), and the index that each now has. */
	struct strings parts;
	struct ints event_of_part;
	/* Set by the caller, for a view's typical_count windows to be weighed apart. */
	struct profile *baseline;
	bool has_blocked;
	/* Set by the caller: does perf print a call chain from the outermost frame? */
	bool callers_first;
	/* Set by the caller, for a recording without windows. */
	bool untimed, has_call_graphs, keep_samples;

	/* Strings that start with an enum frame_kind. */
	struct keys frames;
	/* The files that the frames are in. The value is 1 if any of a file's has a name. */
	struct keys files;
	struct keys nodes;
	struct lanes lanes;
	/* Of struct window_group. */
	struct keys groups;
	/* The value is the sum of the periods, or nanoseconds for EVENT_BLOCKED. */
	struct keys cells;
	/* One for each cell, in the same order. */
	struct {
		struct profile_spread *items;
		size_t count;
	} spreads;
	struct {
		struct profile_overrun *items;
		size_t count;
	} overruns;
	struct {
		struct profile_sample *items;
		size_t count;
	} samples;
};

/* Does @name count context switches? */
bool is_switch_event(const char *name);
/* Add a sampled event, even if it counts context switches. */
void profile_add_sampled_event(struct profile *profile, const char *name);
/* The same, but context switches give the blocked stacks. */
void profile_add_event(struct profile *profile, const char *name);
/* Make one event of what is one on several PMUs, unless @apart, which may be NULL, names a part. */
void profile_join_pmus(struct profile *profile, const char *apart);
/* The index of the sampled event, or -1. */
int profile_find_event(const struct profile *profile, const char *name);

/*
 * Weigh perf script's output for these windows.
 * Returns the number of lines that could not be parsed.
 */
size_t profile_read(struct profile *profile, FILE *script, const struct kept_window *windows,
		    size_t count);
/* The same, but the last @baseline_count windows go to profile->baseline. */
size_t profile_read_apart(struct profile *profile, FILE *script, const struct kept_window *windows,
			  size_t count, size_t baseline_count);
/*
 * The same for a recording without windows. With keep_samples this fills in the samples, and
 * otherwise the cells, all in group 0.
 */
size_t profile_read_plain(struct profile *profile, FILE *script);
void profile_free(struct profile *profile);

#endif
