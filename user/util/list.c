// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "util/bytes.h"
#include "util/list.h"

void *list_grow(void *items, size_t count, size_t size)
{
	/* The capacity is implied: it doubles when the count is a power of two. */
	if (count & (count - 1))
		return items;
	return xresize(items, (2 * count + 2) * size);
}

void strings_take(struct strings *list, char *text)
{
	list_add(list, text);
	list->items[list->count] = NULL;
}

void strings_add(struct strings *list, const char *text)
{
	strings_take(list, xstrdup(text));
}

char *strings_join(const struct strings *list, const char *between, const char *last)
{
	struct bytes text = {};

	for (size_t i = 0; i < list->count; i++) {
		const char *joint = i + 1 == list->count ? last : between;

		bytes_add(&text, joint, i ? strlen(joint) : 0);
		bytes_add(&text, list->items[i], strlen(list->items[i]));
	}
	bytes_add(&text, "", 1);
	return text.at;
}

void strings_free(struct strings *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct strings){};
}

bool ints_contain(const struct ints *list, int value)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->items[i] == value)
			return true;
	return false;
}

void ints_free(struct ints *list)
{
	free(list->items);
	*list = (struct ints){};
}

void ints_close(struct ints *list)
{
	for (size_t i = 0; i < list->count; i++)
		close_fd(&list->items[i]);
	ints_free(list);
}
