/* SPDX-License-Identifier: GPL-2.0-only */
/* The tables that Go's runtime keeps for its tracebacks, which stripping leaves in place. */
#ifndef PERFGATE_ELF_GOPCLNTAB_H
#define PERFGATE_ELF_GOPCLNTAB_H

#include "elf/image.h"

struct go_slice {
	const uint8_t *at;
	uint64_t size;
};

struct gopclntab {
	/* NULL, or why they cannot be read, as in "FILE REASON". It has no functions then. */
	const char *problem;
	size_t nr_functions;
	/* The rest is the reader's. */
	const struct image *image;
	const struct go_format *format;
	struct go_slice names, values, functions;
	uint64_t text, funcdata;
	uint8_t instruction_unit;
};

/* A table of values by address. Each step gives the value from start up to end. */
struct go_values {
	uint64_t start, end;
	int32_t value;
	/* The rest is the reader's. */
	struct go_slice unread;
	uint64_t limit;
	uint8_t instruction_unit;
};

enum go_function_flag {
	/* Tracebacks end here. */
	GO_TOP_FRAME = 1,
	/* It sets the stack pointer in a way that stack_depths leaves out. */
	GO_WRITES_SP = 2,
	GO_ASSEMBLY = 4,
};

struct go_function {
	/* Lives as long as the image. */
	const char *name;
	struct extent extent;
	uint8_t flags;
	/* How far the stack pointer is below its value at the entry. Empty for code in C. */
	struct go_values stack_depths;
	/* The innermost inlined call, as an index into the tree at inline_tree; or -1. */
	struct go_values inlined_calls;
	uint64_t inline_tree;
};

/* Find the tables, and check every function's record. */
void gopclntab_read(struct gopclntab *table, const struct image *image);
/* They are in the order of their addresses. */
struct go_function gopclntab_function(const struct gopclntab *table, size_t index);
/* False at the end. */
bool go_values_next(struct go_values *values);

struct go_inline_search {
	bool (*wants)(void *context, const char *name);
	/* @code is part of a copy, or of something inlined into one, in the function @caller. */
	void (*found)(void *context, struct extent code, const char *caller);
	void *context;
};

/* Returns NULL, or why there may be more copies, as in "FILE REASON". */
const char *gopclntab_find_inlined(const struct gopclntab *table,
				   const struct go_inline_search *search);

#endif
