// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perfdata/replace.h"
#include "perfdata/windows_format.h"
#include "util/diag.h"

static bool exists(const char *path)
{
	return !lstat(path, &(struct stat){});
}

/* --threads and --kcore make directories. Like perf, delete none that holds anything else. */
static bool may_delete(const char *path)
{
	const struct dirent *entry;
	bool ours = true;
	struct stat st;
	DIR *directory;

	if (lstat(path, &st) || !S_ISDIR(st.st_mode))
		return true;
	directory = opendir(path);
	if (!directory)
		return false;
	while ((entry = readdir(directory)))
		ours &= !fnmatch("@(.|..|data|data.*|kcore_dir*)", entry->d_name, FNM_EXTMATCH);
	closedir(directory);
	return ours;
}

static int delete_entry(const char *path, const struct stat *st __maybe_unused,
			int type __maybe_unused, struct FTW *walk __maybe_unused)
{
	return remove(path);
}

static void delete_recording(const char *path)
{
	if (may_delete(path))
		nftw(path, delete_entry, 4, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static struct replaced_file name_file(const char *path, const char *suffix)
{
	return (struct replaced_file){
		.path = xformat("%s%s", path, suffix),
		.old = xformat("%s.old%s", path, suffix),
		.parked = xformat("%s.old%s.replaced", path, suffix),
	};
}

static void file_free(struct replaced_file *file)
{
	free(file->path);
	free(file->old);
	free(file->parked);
}

/* A run that was killed may have left the older file parked. It goes back if its place is free. */
static void clear_up(const char *path, const char *suffix)
{
	struct replaced_file file __cleanup(file_free) = name_file(path, suffix);

	if (exists(file.old) || rename(file.parked, file.old))
		delete_recording(file.parked);
}

static int move_aside(struct replaced_file *file)
{
	struct stat st;

	file->existed = exists(file->path);
	/* perf writes into an empty file, a device or a fifo as it is. */
	if (stat(file->path, &st) || !st.st_size)
		return 0;
	if (!may_delete(file->old))
		return fail(
			"cannot replace %s: it is a directory, and holds more than a recording\n"
			"  move it away, or choose another name with -o",
			file->old);
	file->parked_older = !rename(file->old, file->parked);
	file->moved = (file->parked_older || errno == ENOENT) && !rename(file->path, file->old);
	if (file->moved)
		return 0;
	return fail(
		"cannot move %s to %s: %s\n  remove one of them, or choose another name with -o",
		file->path, file->old, strerror(errno));
}

static void put_back(const struct replaced_file *file)
{
	if (file->moved || !file->existed)
		delete_recording(file->path);
	if (file->moved && rename(file->old, file->path)) {
		diag_note("cannot move %s back to %s: %s\n  the earlier recording is whole there",
			  file->old, file->path, strerror(errno));
		return;
	}
	if (file->parked_older)
		rename(file->parked, file->old);
}

int replacement_begin(struct replacement *replacement, const char *path)
{
	static const char *const suffixes[] = { "", WINDOWS_SUFFIX };
	struct replaced_file *data = &replacement->files[0], *windows = &replacement->files[1];

	*replacement = (struct replacement){};
	if (!strcmp(path, "-"))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		clear_up(path, suffixes[i]);
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		replacement->files[replacement->count++] = name_file(path, suffixes[i]);
		if (move_aside(&replacement->files[i])) {
			replacement_abort(replacement);
			return -1;
		}
	}
	/* The older recording's windows go with it, even if none take their place. */
	if (data->moved && !windows->existed)
		windows->parked_older = !rename(windows->old, windows->parked);
	return 0;
}

void replacement_commit(struct replacement *replacement)
{
	while (replacement->count) {
		struct replaced_file *file = &replacement->files[--replacement->count];

		if (file->parked_older)
			delete_recording(file->parked);
		file_free(file);
	}
}

void replacement_abort(struct replacement *replacement)
{
	while (replacement->count) {
		struct replaced_file *file = &replacement->files[--replacement->count];

		put_back(file);
		file_free(file);
	}
}
