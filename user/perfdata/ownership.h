/* SPDX-License-Identifier: GPL-2.0-only */
/* Giving a recording to another user, and knowing such a recording again. */
#ifndef PERFGATE_PERFDATA_OWNERSHIP_H
#define PERFGATE_PERFDATA_OWNERSHIP_H

#include <stdbool.h>
#include <sys/types.h>
#include <time.h>

struct new_owner {
	uid_t uid;
	gid_t gid;
	/* Only files that we have written since then are given. */
	time_t since;
};

/*
 * Give away the file or directory at @path. One that is missing, or is a device or a pipe, is left
 * alone. On failure the user has been told why.
 */
int ownership_give(const char *path, const struct new_owner *owner);

/* Are we root, and is @path of a user whom root has vouched for, by --as or by that user's sudo? */
bool ownership_is_trusted(const char *path);

#endif
