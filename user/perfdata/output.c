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

struct output_state output_state(const char *path)
{
	struct output_state state = { .existed = true };
	struct stat st;

	if (!strcmp(path, "-"))
		return state;
	state.had_data = !stat(path, &st) && st.st_size;
	state.existed = !lstat(path, &st);
	if (state.existed) {
		state.device = st.st_dev;
		state.inode = st.st_ino;
	}
	return state;
}

char *output_stand_in(const char *path)
{
	char *name = xformat("%s.new-XXXXXX", path);
	int fd __close = -1;
	struct stat file;

	if (!lstat(path, &file) && S_ISREG(file.st_mode))
		fd = mkstemp(name);
	if (fd >= 0)
		return name;
	free(name);
	return NULL;
}

int output_take_over(const char *stand_in, const char *path)
{
	char *old __free = xformat("%s.old", path);

	if (!rename(path, old) && !rename(stand_in, path))
		return 0;
	return fail(
		"cannot move %s to %s: %s\n  remove one of them, or choose another name with -o",
		path, old, strerror(errno));
}

struct older_file output_guard_older(const char *path, const char *suffix)
{
	struct older_file older = { .path = xformat("%s.old%s", path, suffix) };

	older.link = xformat("%s.%d", older.path, getpid());
	if (link(older.path, older.link)) {
		free(older.link);
		older.link = NULL;
	}
	return older;
}

void output_release_older(struct older_file *older, bool restore)
{
	/* Renaming leaves both names if they are of one file. */
	if (older->link && !(restore && rename(older->link, older->path)))
		unlink(older->link);
	free(older->link);
	free(older->path);
}

void output_restore(const char *path, const struct output_state *before)
{
	char *old __free = xformat("%s.old", path);
	struct stat st;

	if (!before->existed)
		unlink(path);
	/* perf may have failed before it moved the file. */
	else if (!lstat(old, &st) && st.st_dev == before->device && st.st_ino == before->inode)
		rename(old, path);
}
