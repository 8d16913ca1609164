/* SPDX-License-Identifier: GPL-2.0-only */
/* A growing run of bytes. A zeroed one is empty. */
#ifndef PERFGATE_UTIL_BYTES_H
#define PERFGATE_UTIL_BYTES_H

#include <stdbool.h>
#include <stdint.h>

#include "util/memory.h"

struct bytes {
	char *at;
	size_t size, capacity;
};

/* Make room for @size more, and return where they would go. */
char *bytes_reserve(struct bytes *bytes, size_t size);
void bytes_add(struct bytes *bytes, const void *data, size_t size);
void bytes_free(struct bytes *bytes);

/* Write all of it, or return false with errno set. */
bool write_at(int fd, const void *data, size_t size, uint64_t offset);

#endif
