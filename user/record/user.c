// SPDX-License-Identifier: GPL-2.0-only
#include <grp.h>
#include <limits.h>
#include <linux/capability.h>
#include <pwd.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "gate/bpf_support.h"
#include "record/user.h"
#include "util/diag.h"
#include "util/text.h"

int user_find(struct user *user, const char *text)
{
	const struct passwd *entry = getpwnam(text);
	long uid;

	user_free(user);
	if (!*text)
		return fail(
			"--as is given an empty name\n"
			"  name a user; write \"$USER\" for yourself, as $SUDO_USER is set only inside sudo");
	if (!entry && text_to_number(text, UINT_MAX - 1, &uid))
		entry = getpwuid(uid);
	if (!entry)
		return fail(
			"--as: there is no user '%s'\n  give a name or a number that 'getent passwd' lists, with no group",
			text);
	user->name = xstrdup(entry->pw_name);
	user->home = xstrdup(entry->pw_dir);
	user->shell = xstrdup(*entry->pw_shell ? entry->pw_shell : "/bin/sh");
	user->uid = entry->pw_uid;
	user->gid = entry->pw_gid;
	user->groups = xzalloc(NGROUPS_MAX * sizeof(gid_t));
	user->nr_groups = NGROUPS_MAX;
	if (getgrouplist(user->name, user->gid, user->groups, &user->nr_groups) < 0)
		return fail("--as: %s is in more than %d groups\n  choose another user", user->name,
			    NGROUPS_MAX);
	return 0;
}

static bool is_ourselves(const struct user *user)
{
	return user->uid == geteuid() && user->uid == getuid();
}

int user_check_privilege(const struct user *user)
{
	if (!user->name || is_ourselves(user) ||
	    (has_capability(CAP_SETUID) && has_capability(CAP_SETGID) && has_capability(CAP_CHOWN)))
		return 0;
	return fail("too little privilege for --as %s\n"
		    "  run perfgate as root (sudo), or add CAP_SETUID, CAP_SETGID and CAP_CHOWN",
		    user->name);
}

int user_become(const struct user *user)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};

	if (!is_ourselves(user) && (setgroups(user->nr_groups, user->groups) ||
				    setresgid(user->gid, user->gid, user->gid) ||
				    setresuid(user->uid, user->uid, user->uid)))
		return -1;
	/* The kernel clears them only when root's id is given up, and even then not the inheritable ones. */
	if (user->uid && syscall(SYS_capset, &header, none))
		return -1;
	return setenv("HOME", user->home, true) ?: setenv("USER", user->name, true) ?:
	       setenv("LOGNAME", user->name, true) ?: setenv("SHELL", user->shell, true);
}

void user_free(struct user *user)
{
	free(user->name);
	free(user->home);
	free(user->shell);
	free(user->groups);
	*user = (struct user){};
}
