// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <zlib.h>

#include "util/list.h"
#include "viewer/keys.h"

static uint32_t *find_slot(const struct keys *keys, const void *bytes, size_t size)
{
	for (size_t at = crc32_z(0, bytes, size);; at++) {
		uint32_t *slot = &keys->slots[at & (keys->slot_count - 1)];
		const struct key *key = *slot ? &keys->items[*slot - 1] : NULL;

		if (!key || (key->size == size && !memcmp(key->bytes, bytes, size)))
			return slot;
	}
}

static void grow(struct keys *keys)
{
	free(keys->slots);
	keys->slot_count = keys->slot_count ? 2 * keys->slot_count : 64;
	keys->slots = xzalloc(keys->slot_count * sizeof(*keys->slots));
	for (size_t i = 0; i < keys->count; i++)
		*find_slot(keys, keys->items[i].bytes, keys->items[i].size) = i + 1;
}

uint32_t keys_number(struct keys *keys, const void *bytes, size_t size)
{
	uint32_t *slot;

	if (2 * keys->count >= keys->slot_count)
		grow(keys);
	slot = find_slot(keys, bytes, size);
	if (!*slot) {
		struct key key = { .bytes = memcpy(xzalloc(size + 1), bytes, size), .size = size };

		list_add(keys, key);
		*slot = keys->count;
	}
	return *slot - 1;
}

uint64_t *keys_value(struct keys *keys, const void *bytes, size_t size)
{
	uint32_t number = keys_number(keys, bytes, size);

	return &keys->items[number].value;
}

void keys_free(struct keys *keys)
{
	for (size_t i = 0; i < keys->count; i++)
		free(keys->items[i].bytes);
	free(keys->items);
	free(keys->slots);
	*keys = (struct keys){};
}
