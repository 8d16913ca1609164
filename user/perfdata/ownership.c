// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "perfdata/ownership.h"
#include "util/diag.h"
#include "util/text.h"

/* Only root can set it. Its value is the uid that was given the file. */
#define GIVEN_ATTRIBUTE "trusted.perfgate.given"
/* perf's --kcore makes the deepest output. */
#define MAX_DEPTH 2

static const char *give_at(int directory, const char *name, const struct new_owner *owner,
			   int depth);

static const char *give_entries(int fd, const struct new_owner *owner, int depth)
{
	DIR *directory = fdopendir(openat(fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	const char *problem = directory ? NULL : strerror(errno);
	const struct dirent *entry;

	while (!problem && (entry = readdir(directory)))
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			problem = give_at(fd, entry->d_name, owner, depth);
	if (directory)
		closedir(directory);
	return problem;
}

/*
 * The command ran as the new owner, often in the same directory, and may have put another of root's
 * files at this name. So follow no link, and judge the very file that is then changed.
 */
static const char *give_at(int directory, const char *name, const struct new_owner *owner,
			   int depth)
{
	const char *problem = NULL;
	int fd __close = -1;
	struct stat st;

	if (fstatat(directory, name, &st, 0) || !(S_ISREG(st.st_mode) || S_ISDIR(st.st_mode)) ||
	    st.st_uid == owner->uid)
		return NULL;
	fd = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0 || fstat(fd, &st))
		return errno == ELOOP ? "it is a symbolic link" : strerror(errno);
	if (st.st_uid != geteuid() || st.st_mtime < owner->since ||
	    !(S_ISDIR(st.st_mode) ? depth < MAX_DEPTH : S_ISREG(st.st_mode) && st.st_nlink == 1))
		return "it is not the file that was written, or has a second name";
	if (S_ISDIR(st.st_mode))
		problem = give_entries(fd, owner, depth + 1);
	if (problem)
		return problem;
	/* Where this fails, root's readers ask for --force, as for any other user's file. */
	fsetxattr(fd, GIVEN_ATTRIBUTE, &owner->uid, sizeof(owner->uid), 0);
	return fchown(fd, owner->uid, owner->gid) ? strerror(errno) : NULL;
}

int ownership_give(const char *path, const struct new_owner *owner)
{
	const char *problem = give_at(AT_FDCWD, path, owner, 0);

	return problem ? fail("cannot give %s to the user of --as: %s\n  look at it, and change its owner with chown",
			      path, problem)
		       : 0;
}

bool ownership_is_trusted(const char *path)
{
	const char *invoker = getenv("SUDO_UID");
	struct stat st;
	uid_t given;
	long uid;

	if (geteuid() || stat(path, &st))
		return false;
	if (invoker && text_to_number(invoker, UINT32_MAX, &uid) && uid == st.st_uid)
		return true;
	return getxattr(path, GIVEN_ATTRIBUTE, &given, sizeof(given)) == sizeof(given) &&
	       given == st.st_uid;
}
