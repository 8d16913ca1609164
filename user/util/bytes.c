// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "util/bytes.h"

char *bytes_reserve(struct bytes *bytes, size_t size)
{
	if (!bytes->at || size > bytes->capacity - bytes->size) {
		bytes->capacity = MAX(2 * bytes->capacity, bytes->size + size + 1);
		bytes->at = xresize(bytes->at, bytes->capacity);
	}
	return bytes->at + bytes->size;
}

void bytes_add(struct bytes *bytes, const void *data, size_t size)
{
	if (size)
		memcpy(bytes_reserve(bytes, size), data, size);
	bytes->size += size;
}

void bytes_free(struct bytes *bytes)
{
	free(bytes->at);
	*bytes = (struct bytes){};
}

bool write_at(int fd, const void *data, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t wrote =
			pwrite(fd, (const char *)data + done, size - done, (off_t)(offset + done));

		if (wrote < 0)
			return false;
		done += wrote;
	}
	return true;
}
