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

/*
 * Add the file to @fds if it is to be given. Returns NULL, or why it must not be.
 *
 * The command ran as the new owner, often in the same directory, and may have put another of root's
 * files at this name. So follow no link, and judge the very file that is then changed.
 */
static const char *open_ours(int directory, const char *name, const struct new_owner *owner,
			     struct ints *fds)
{
	int fd __close = -1;
	struct stat st;

	if (fstatat(directory, name, &st, 0) || !(S_ISREG(st.st_mode) || S_ISDIR(st.st_mode)) ||
	    st.st_uid == owner->uid)
		return NULL;
	fd = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0 || fstat(fd, &st))
		return errno == ELOOP ? "it is a symbolic link" : strerror(errno);
	if (st.st_uid != geteuid() || st.st_mtime < owner->since ||
	    !(S_ISDIR(st.st_mode) || (S_ISREG(st.st_mode) && st.st_nlink == 1)))
		return "it is not the file that was written, or has a second name";
	list_add(fds, take_fd(&fd));
	return NULL;
}

/* The same for each entry of @fd, if that is a directory, as under perf's --threads and --kcore. */
static const char *open_entries(int fd, const struct new_owner *owner, struct ints *fds)
{
	int listed = openat(fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *directory = listed < 0 ? NULL : fdopendir(listed);
	const struct dirent *entry;
	const char *problem = NULL;

	if (!directory)
		return errno == ENOTDIR ? NULL : strerror(errno);
	while (!problem && (entry = readdir(directory)))
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			problem = open_ours(fd, entry->d_name, owner, fds);
	closedir(directory);
	return problem;
}

int ownership_give(const char *path, const struct new_owner *owner)
{
	struct ints fds __cleanup(ints_close) = {};
	const char *problem = open_ours(AT_FDCWD, path, owner, &fds);

	for (size_t i = 0; !problem && i < fds.count; i++)
		problem = open_entries(fds.items[i], owner, &fds);
	for (size_t i = 0; !problem && i < fds.count; i++) {
		/* Where this fails, root's readers ask for --force, as for any other user's file. */
		fsetxattr(fds.items[i], GIVEN_ATTRIBUTE, &owner->uid, sizeof(owner->uid), 0);
		if (fchown(fds.items[i], owner->uid, owner->gid))
			problem = strerror(errno);
	}
	if (!problem)
		return 0;
	return fail(
		"cannot give %s to the user of --as: %s\n  look at it, and change its owner with chown",
		path, problem);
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
