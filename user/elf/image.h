/* SPDX-License-Identifier: GPL-2.0-only */
/* An ELF program or library for this architecture, held open. */
#ifndef PERFGATE_ELF_IMAGE_H
#define PERFGATE_ELF_IMAGE_H

#include <stdint.h>

#include "elf/extents.h"
#include "elf/links.h"

struct gopclntab;
struct image;

struct images {
	struct image **items;
	size_t count;
};

struct symbol {
	/* Lives as long as the image, and may end with @VERSION. */
	const char *name;
	uint64_t address;
	/* In a dynamic symbol table, where the name does not say; or NULL. */
	const char *version;
	/* 0 if its symbol gives none. */
	uint32_t size;
	bool ifunc, weak, local, untyped;
};

struct symbols {
	struct symbol *items;
	size_t count;
};

/* Two of the problems, which callers may tell by their addresses. */
extern const char *const image_not_regular, *const image_not_elf;

/* Read @path, which messages call @name. On failure, *@problem says what is wrong with it. */
struct image *image_open(const char *path, const char *name, const char **problem);
void image_close(struct image *image);

const char *image_name(const struct image *image);
int image_fd(const struct image *image);
/* Where the whole file is mapped. */
const void *image_contents(const struct image *image);
Elf *image_elf(const struct image *image);
/* Its separate debug file, which it owns; or NULL. */
const struct image *image_debuginfo(const struct image *image);
void image_adopt_debuginfo(struct image *image, struct image *debuginfo);
/* The file into which dwz moved a part of its DWARF, which it owns; or -1. */
int image_dwz_fd(const struct image *image);
void image_adopt_dwz(struct image *image, int fd);
bool image_same_file(const struct image *a, const struct image *b);
const Elf64_Phdr *image_segments(const struct image *image, size_t *count);
/* The dynamic loader that it asks for, or NULL. */
const char *image_interpreter(const struct image *image);
/* As a debug file does, whose sections of code are empty. */
bool image_lacks_code(const struct image *image);
bool image_is_go(const struct image *image);
/* Is the code at @address Go's own, and not C that is linked with it? */
bool image_is_go_at(const struct image *image, uint64_t address);
/* NULL unless it is Go. */
const struct gopclntab *image_gopclntab(const struct image *image);

bool image_allows_shadow_stack(const struct image *image);
/* Does it ask for pages in which an indirect jump may lead only to a landing pad? */
bool image_guards_branches(const struct image *image);
/* Is it loaded at the addresses that it was linked for? */
bool image_is_fixed(const struct image *image);

/* The functions in its own symbol tables, without those of its debug file. */
const struct symbols *image_functions(const struct image *image);
/* The symbols among its code that have no type. Each may be a function, a place in one, or data. */
const struct symbols *image_labels(const struct image *image);
/* For what only decoding can find. */
void image_add_function(struct image *image, const struct symbol *function);
void image_add_extents(struct image *image, const struct extents *extents);
const struct links *image_links(const struct image *image);

/* The function, or part of one, that holds @address; or an empty extent. */
struct extent image_extent_at(const struct image *image, uint64_t address);
/* Where the first one after @address starts, or UINT64_MAX. */
uint64_t image_next_extent(const struct image *image, uint64_t address);
bool image_in_plt(const struct image *image, uint64_t address);
const struct extents *image_plts(const struct image *image);
/* Does a symbol mark @address as the start of data among the code? Only those of Arm do. */
bool image_data_begins_at(const struct image *image, uint64_t address);
/* Does its data hold a pointer to @address? */
bool image_data_holds(const struct image *image, uint64_t address);

/* Called for each piece of the code in turn. Pieces overlap by 8 bytes. */
typedef void (*image_visitor)(void *context, const uint8_t *bytes, uint64_t address, size_t size);
void image_walk_code(const struct image *image, image_visitor visit, void *context);
/* The same for the data and relocations that may hold the address of a function. */
void image_walk_data(const struct image *image, image_visitor visit, void *context);

/* Stop holding in memory what has been read of it. Pointers into it stay valid. */
void image_release_pages(const struct image *image);

/* The file's @size bytes at @address, or NULL. @offset, if given, gets their place in the file. */
const void *image_bytes(const struct image *image, uint64_t address, uint64_t size,
			uint64_t *offset);

/* Is the file's page at @offset in more than one writable segment? */
bool image_page_is_shared(const struct image *image, uint64_t offset);

enum frame_state {
	FRAME_UNKNOWN,
	/* The stack pointer is where it was at the function's entry. */
	FRAME_EMPTY,
	FRAME_IN_USE,
};

/* What the unwind tables say of the stack before the instruction at @address. */
enum frame_state image_frame_at(const struct image *image, uint64_t address);

#endif
