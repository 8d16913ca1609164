// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>
#include <string.h>

#include "util/bytes.h"
#include "util/list.h"

#define DIGIT_BITS 10
#define NR_DIGITS (1 << DIGIT_BITS)

void *list_grow(void *items, size_t count, size_t size)
{
	/* The capacity is implied: it doubles when the count is a power of two. */
	if (count & (count - 1))
		return items;
	return xresize(items, (2 * count + 2) * size);
}

/* One pass of a radix sort, on items of @words words. */
static void sort_by_digit(uint64_t *to, const uint64_t *from, size_t count, size_t words, int shift)
{
	size_t places[NR_DIGITS + 1] = {};

	for (size_t i = 0; i < count; i++)
		places[(from[i * words] >> shift) % NR_DIGITS + 1] += words;
	for (size_t i = 1; i < NR_DIGITS; i++)
		places[i] += places[i - 1];
	for (size_t i = 0; i < count; i++, from += words) {
		size_t *place = &places[(*from >> shift) % NR_DIGITS];

		memcpy(to + *place, from, words * sizeof(*to));
		*place += words;
	}
}

int compare_keys(const void *a, const void *b)
{
	const uint64_t *first = a, *second = b;

	return (*first > *second) - (*first < *second);
}

void sort_by_key(void *items, size_t count, size_t size)
{
	uint64_t *spare __free = NULL, *from = items, varying = 0;
	size_t words = size / sizeof(*from);
	bool sorted = true;

	for (size_t i = 1; i < count; i++) {
		varying |= from[i * words] ^ from[0];
		sorted &= from[i * words] >= from[(i - 1) * words];
	}
	if (sorted)
		return;
	spare = xresize(NULL, count * size);
	for (int shift = 0; shift < 64 && varying >> shift; shift += DIGIT_BITS) {
		uint64_t *to = from == spare ? items : spare;

		sort_by_digit(to, from, count, words, shift);
		from = to;
	}
	if (from == spare)
		memcpy(items, spare, count * size);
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

static int compare_ints(const void *a, const void *b)
{
	const int *first = a, *second = b;

	return (*first > *second) - (*first < *second);
}

void ints_sort(struct ints *list)
{
	if (list->count)
		qsort(list->items, list->count, sizeof(*list->items), compare_ints);
}

bool sorted_ints_contain(const struct ints *list, int value)
{
	return list->count &&
	       bsearch(&value, list->items, list->count, sizeof(*list->items), compare_ints);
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
