/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Making way for a new recording, in a way that can be undone until it has started.
 *
 * As under perf, NAME becomes NAME.old. The older file of that name waits as NAME.old.replaced
 * until the commit. Each step is one rename, so after a kill at any instant the previous
 * recording is whole at NAME or NAME.old, and the next begin clears up the rest.
 */
#ifndef PERFGATE_PERFDATA_REPLACE_H
#define PERFGATE_PERFDATA_REPLACE_H

#include <stdbool.h>

struct replaced_file {
	char *path, *old, *parked;
	/* What the begin found and did. */
	bool existed, moved, parked_older;
};

/* A zeroed one has nothing to commit or abort. */
struct replacement {
	/* The recording, and its windows file. */
	struct replaced_file files[2];
	int count;
};

/* On failure nothing has changed, and the user has been told why. */
int replacement_begin(struct replacement *replacement, const char *path);
/* The recording has started: delete the older files. */
void replacement_commit(struct replacement *replacement);
/* Delete what has been written since the begin, and put every file back. */
void replacement_abort(struct replacement *replacement);

#endif
