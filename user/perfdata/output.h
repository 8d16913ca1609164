/* SPDX-License-Identifier: GPL-2.0-only */
/* Care for the files that a recording replaces. */
#ifndef PERFGATE_PERFDATA_OUTPUT_H
#define PERFGATE_PERFDATA_OUTPUT_H

#include <stdbool.h>
#include <sys/types.h>

/* Fail, telling the user why, unless @path can be created or replaced. Touches nothing. */
int output_check_writable(const char *path, bool may_be_directory);

/* The same, unless @path is missing or a regular file. */
int output_check_regular(const char *path);

/* Whether or not they exist yet. */
bool output_same_file(const char *a, const char *b);

/* An output file as it was before perf started. */
struct output_state {
	bool existed;
	/* perf moves such a file to NAME.old, and writes into any other. */
	bool had_data;
	dev_t device;
	ino_t inode;
};

struct output_state output_state(const char *path);

/*
 * Another name in its directory, to be freed, under which perf can start and leave @path
 * alone. NULL if there is none, or @path is no plain file.
 */
char *output_stand_in(const char *path);
/* Give that file its name, and move the old one aside as perf would. Tells the user why it fails. */
int output_take_over(const char *stand_in, const char *path);

/* A second name for an older file that a start would replace, until the start has succeeded. */
struct older_file {
	char *path, *link;
};

struct older_file output_guard_older(const char *path, const char *suffix);
/* Drop that name, or with @restore put the file back. */
void output_release_older(struct older_file *older, bool restore);

/* Undo the start of a perf that recorded nothing. */
void output_restore(const char *path, const struct output_state *before);

#endif
