// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perfdata/output.h"
#include "util/diag.h"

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

bool output_same_file(const char *a, const char *b)
{
	char *a_directory __free = directory_of(a), *b_directory __free = directory_of(b);

	if (!access(a, F_OK))
		return same_inode(a, b);
	return !strcmp(basename(a), basename(b)) && same_inode(a_directory, b_directory);
}
