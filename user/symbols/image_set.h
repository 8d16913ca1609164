/* SPDX-License-Identifier: GPL-2.0-only */
/* The files in which functions are looked up. Functions that fail have told the user why. */
#ifndef PERFGATE_SYMBOLS_IMAGE_SET_H
#define PERFGATE_SYMBOLS_IMAGE_SET_H

#include "util/target.h"
#include "elf/image.h"

/* Code of a file that a process has replaced with a copy, or will. */
struct moved_code {
	const struct image *image;
	struct extent code;
	/* The one that has; or 0, and why one will, to follow "it". */
	pid_t pid;
	const char *why;
};

struct image_set {
	/* Each file once, however it was named. */
	struct images all;
	/* The target's program, then its libraries. */
	struct images of_target;
	/* The root directories of a running target, as paths under /proc. */
	struct strings roots;
	/* Why the command's program could not be read, or NULL. */
	const char *program_problem;
	/* Debug files that were found, and belong to other builds. */
	struct strings mismatched;
	struct {
		struct moved_code *items;
		size_t count;
	} moved;
	/* Those whose files have been searched for signs of that. */
	struct images examined;
	bool loaded;
};

bool images_contain(const struct images *images, const struct image *image);

/* Open what the target's processes have mapped, or what its program will. Only once. */
int image_set_load(struct image_set *set, const struct target *target);

/*
 * The file at a path, or the library of the target that @file is a name for, as given to @option.
 * A path means first of all what a running target has mapped from it.
 */
struct image *image_set_find(struct image_set *set, const char *option, const char *file);
/* False if @file is neither a path nor the name of any file that image_set_find() would open. */
bool image_set_can_find(const struct image_set *set, const char *file);
/* "libc" and "libc.so.6" name libc.so.6 and libc-2.31.so, but not libcap.so or libc-client.so. */
bool image_is_called(const struct image *image, const char *name);

/*
 * Open the file at @path with its debug file, for no set. A process whose root is at @root, which
 * is "" for ours, knows it as @name. Returns NULL, with *@problem set and nothing printed.
 */
struct image *image_set_open_alone(const char *path, const char *name, const char *root,
				   const char **problem);

void image_set_free(struct image_set *set);

#endif
