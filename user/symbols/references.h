/* SPDX-License-Identifier: GPL-2.0-only */
/* Everything in one file that can lead to given code. */
#ifndef PERFGATE_SYMBOLS_REFERENCES_H
#define PERFGATE_SYMBOLS_REFERENCES_H

#include "elf/image.h"

enum reference_kind {
	REFERENCE_CALL,
	/* Code that was not decoded counts as this, the worst that it can hold. */
	REFERENCE_JUMP,
	/* The address is taken, or kept in data. */
	REFERENCE_POINTER,
};

struct reference {
	enum reference_kind kind;
	/* The last byte of a call, the first of another instruction, or 0. */
	uint64_t from;
	/* An address in the code, or that of the slot. */
	uint64_t to;
};

struct references {
	struct reference *items;
	size_t count;
};

/*
 * Add the references to @code, and to what the loader puts in @slots. Both are sorted. A PLT
 * entry counts as its slot. Jumps within one function are left out.
 */
void references_find(const struct image *image, const struct extents *code,
		     const struct extents *slots, struct references *found);

#endif
