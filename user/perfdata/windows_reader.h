/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading OUTPUT.windows, which docs/windows-file.md describes. */
#ifndef PERFGATE_PERFDATA_WINDOWS_READER_H
#define PERFGATE_PERFDATA_WINDOWS_READER_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "util/list.h"

struct event_samples {
	/* An index of the file's events. */
	size_t event;
	uint64_t count;
};

struct kept_window {
	/* From 1 for the slowest. Typical windows come after all the others. */
	size_t number;
	uint64_t start_ns, end_ns;
	uint64_t on_cpu_ns, off_cpu_ns;
	uint64_t samples, blocked_samples;
	/* 0 if unknown. */
	uint64_t start_unix_ns;
	/* Set if off_cpu_split is. */
	uint64_t sleeping_ns, waiting_ns;
	/* Set if keyed is. */
	uint64_t key;
	/* NULL if the file does not say. It ends with a count of 0. */
	struct event_samples *by_event;
	/* NULL, an integer, or a string that may hold zero bytes. */
	json_t *label;
	char *thread;
	const char *outcome;
	int pid, tid;
	bool everyone, inherited, typical, keyed, off_cpu_split, label_cut, label_unreadable;
};

struct duration_bucket {
	uint64_t from_ns, below_ns, count;
};

/* Its strings are UTF-8, and may hold control characters. */
struct windows_file {
	char *id, *triggers, *scope;
	uint64_t slower_than_ns, start_ns;
	/* Each is 0 if the file does not say. */
	uint64_t start_unix_ns, typical_one_in, period_ns;
	bool lower_bounds;
	/* Does any window have a label, readable or not? */
	bool labelled;
	size_t typical_listed;
	/* The events that windows have samples of, and an object that gives each name's index. */
	struct strings events;
	json_t *event_indexes;
	/* In order of number. */
	struct {
		struct kept_window *items;
		size_t count;
	} windows;
	/* If false, the file was cut off, and the members below are not set. */
	bool complete;
	uint64_t end_ns, total, kept, lost_windows, lost_samples;
	/* Each is -1 if the file does not say. */
	int64_t typical, abandoned, unreadable_labels;
	/* The recorder's. */
	struct strings warnings;
	struct {
		struct duration_bucket *items;
		size_t count;
	} histogram;
	/* The sum of the buckets. */
	uint64_t counted;
};

static inline uint64_t kept_window_ns(const struct kept_window *window)
{
	return window->end_ns - window->start_ns;
}

/* Read the file beside @recording, and check that it is that recording's. Returns 0 or -1. */
int windows_file_load(struct windows_file *file, const char *recording);

/*
 * If @recording has no id and no windows file of its name, read any in its directory that it
 * matches: see rewritten.h. Returns whether there was one.
 */
bool windows_file_find_rewritten(struct windows_file *file, const char *recording);

/* Returns NULL, or a message to be freed that continues "'NAME' ". Prints nothing. */
char *windows_file_parse(struct windows_file *file, FILE *stream);

void windows_file_free(struct windows_file *file);

/* The bucket that holds this percentile, in hundredths of a percent; NULL with no histogram. */
const struct duration_bucket *windows_file_percentile(const struct windows_file *file,
						      unsigned int hundredths);

/* Does @path hold a perf recording, as a file or as a directory? */
bool is_perf_recording(const char *path);
/* Is @path a perf recording that was made without a windows file, and has none beside it? */
bool is_plain_recording(const char *path);

#endif
