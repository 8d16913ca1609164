// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "perfdata/output.h"
#include "util/diag.h"

/* A write that failed for want of room may have left this much. */
#define NEARLY_NO_ROOM (64 << 10)

static char *directory_of(const char *path)
{
	size_t length = basename(path) - path;

	return length ? xstrndup(path, length) : xstrdup(".");
}

int output_check_writable(const char *path, bool may_be_directory)
{
	char *directory __free = directory_of(path);
	struct stat st;

	if (stat(path, &st)) {
		if (errno == ENOENT && *path && !eaccess(directory, W_OK | X_OK))
			return 0;
	} else if (S_ISDIR(st.st_mode) && !may_be_directory) {
		errno = EISDIR;
	} else if (!eaccess(path, W_OK)) {
		return 0;
	}
	return fail("cannot write '%s': %s\n  name a file in a directory that you can write to",
		    path, strerror(errno));
}

static bool same_inode(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino && !S_ISCHR(first.st_mode);
}

int output_check_regular(const char *path)
{
	struct stat file;

	if (strcmp(path, "-") != 0 && (stat(path, &file) || S_ISREG(file.st_mode)))
		return 0;
	return fail("cannot keep windows in %s: it is not a regular file\n  name one with -o",
		    path);
}

static off_t hash_name(const char *name)
{
	uint64_t hash = 0;

	while (*name)
		hash = hash * 1000003 + (unsigned char)*name++;
	return (off_t)(hash % (1ULL << 62));
}

/*
 * The file is renamed and made anew, so the lock is on a byte of its directory that stands for
 * the name. A directory takes only read locks: take one, and then look for anyone else's. Locks of
 * this kind leave no file behind, and do not pass to the children that outlive us.
 */
int output_claim(const char *path, int *claim)
{
	struct flock lock = { .l_type = F_RDLCK, .l_start = hash_name(basename(path)), .l_len = 1 };
	char *directory __free = directory_of(path);
	struct stat file;

	if (!strcmp(path, "-") || (!stat(path, &file) && S_ISCHR(file.st_mode)))
		return 0;
	*claim = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (*claim < 0 || fcntl(*claim, F_SETLK, &lock))
		return 0;
	lock.l_type = F_WRLCK;
	if (fcntl(*claim, F_GETLK, &lock) || lock.l_type == F_UNLCK)
		return 0;
	return fail("another perfgate is recording to %s\n"
		    "  choose another name with -o; 'perfgate list' shows the live gates",
		    path);
}

bool output_disk_is_full(const char *path)
{
	char *directory __free = directory_of(path);
	struct statvfs disk;

	if (!strcmp(path, "-") || (statvfs(path, &disk) && statvfs(directory, &disk)))
		return false;
	return (disk.f_blocks && disk.f_bavail * disk.f_frsize < NEARLY_NO_ROOM) ||
	       (disk.f_files && !disk.f_favail);
}

bool output_same_file(const char *a, const char *b)
{
	char *a_directory __free = directory_of(a), *b_directory __free = directory_of(b);

	if (!access(a, F_OK))
		return same_inode(a, b);
	return !strcmp(basename(a), basename(b)) && same_inode(a_directory, b_directory);
}
