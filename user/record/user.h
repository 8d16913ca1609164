/* SPDX-License-Identifier: GPL-2.0-only */
/* The user of --as, who runs the command. Functions that fail have told the user why. */
#ifndef PERFGATE_RECORD_USER_H
#define PERFGATE_RECORD_USER_H

#include <sys/types.h>

#include "util/list.h"

/* A zeroed one names nobody. */
struct user {
	char *name, *home, *shell;
	uid_t uid;
	gid_t gid;
	gid_t *groups;
	int nr_groups;
};

/* By name or by number. */
int user_find(struct user *user, const char *text);
/* Fail unless we have the privilege to run a command as @user, and to give it files. */
int user_check_privilege(const struct user *user);
/* Take on its ids, groups and environment, and drop every capability. Returns -1 with errno set. */
int user_become(const struct user *user);
void user_free(struct user *user);

#endif
