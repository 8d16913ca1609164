/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks on the files that perfgate is about to write. */
#ifndef PERFGATE_PERFDATA_OUTPUT_H
#define PERFGATE_PERFDATA_OUTPUT_H

#include <stdbool.h>

/* Fail, telling the user why, unless @path can be created or replaced. Touches nothing. */
int output_check_writable(const char *path, bool may_be_directory);

/* The same, unless @path is missing or a regular file. */
int output_check_regular(const char *path);

/*
 * Fail if another perfgate records to @path. If not, keep others from doing so until *@claim,
 * which may stay -1, is closed.
 */
int output_claim(const char *path, int *claim);

bool output_disk_is_full(const char *path);

/* Whether or not they exist yet. */
bool output_same_file(const char *a, const char *b);

#endif
