/* SPDX-License-Identifier: GPL-2.0-only */
/* Numbering distinct strings of bytes from 0, in the order first seen. A zeroed table is empty. */
#ifndef PERFGATE_VIEWER_KEYS_H
#define PERFGATE_VIEWER_KEYS_H

#include <stddef.h>
#include <stdint.h>

struct key {
	/* Aligned for any type, and followed by a zero byte. */
	void *bytes;
	size_t size;
	/* For the caller's use; starts at 0. */
	uint64_t value;
};

struct keys {
	struct key *items;
	size_t count;
	/* The hash table: each slot is a key's number plus one, or 0 if empty. */
	uint32_t *slots;
	size_t slot_count;
};

/* The number of these bytes, which are copied if they are new. That may move items. */
uint32_t keys_number(struct keys *keys, const void *bytes, size_t size);
/* The value that goes with them, valid until the next call. */
uint64_t *keys_value(struct keys *keys, const void *bytes, size_t size);
void keys_free(struct keys *keys);

#endif
