/* SPDX-License-Identifier: GPL-2.0-only */
/* An x86-64 ELF program or library, held open. */
#ifndef PERFGATE_SYMBOLS_IMAGE_H
#define PERFGATE_SYMBOLS_IMAGE_H

#include <stdint.h>

#include "util/text.h"
#include "util/list.h"

struct image;

struct symbol {
	/* Lives as long as the image, and may end with @VERSION. */
	const char *name;
	uint64_t address;
	uint64_t size;
	bool ifunc;
};

struct symbols {
	struct symbol *items;
	size_t count;
};

/* Read @path, which messages call @name. On failure, *@problem says what is wrong with it. */
struct image *image_open(const char *path, const char *name, const char **problem);
void image_close(struct image *image);

const char *image_name(const struct image *image);
int image_fd(const struct image *image);
bool image_same_file(const struct image *a, const struct image *b);
/* The dynamic loader that it asks for, or NULL. */
const char *image_interpreter(const struct image *image);
bool image_is_go(const struct image *image);

/* Add the functions that the glob @pattern names, with their clones, each address once. */
void image_find_functions(const struct image *image, const char *pattern, struct symbols *found);
void image_suggest_functions(const struct image *image, struct suggestion *suggestion);
/* Has the compiler moved part of @function into a named cold part? */
bool image_has_cold_part(const struct image *image, const struct symbol *function);

/* The file's @size bytes at @address, or NULL. @offset, if given, gets their place in the file. */
const void *image_bytes(const struct image *image, uint64_t address, uint64_t size,
			uint64_t *offset);

enum frame_state {
	FRAME_UNKNOWN,
	/* The stack pointer is at the return address, as at a function's entry. */
	FRAME_EMPTY,
	FRAME_IN_USE,
};

/* What the unwind tables say of the stack before the instruction at @address. */
enum frame_state image_frame_at(const struct image *image, uint64_t address);

#endif
