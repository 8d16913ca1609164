/* SPDX-License-Identifier: GPL-2.0-only */
/* Growing arrays. A zeroed one is empty. */
#ifndef PERFGATE_UTIL_LIST_H
#define PERFGATE_UTIL_LIST_H

#include <stdbool.h>

#include "util/memory.h"

/* Make room for element number @count, and one more to end the array with. */
void *list_grow(void *items, size_t count, size_t size);

/* For any structure with members items and count. */
#define list_add(list, ...)                                                                   \
	({                                                                                    \
		typeof(list) grown = (list);                                                  \
		grown->items =                                                                \
			list_grow(grown->items, grown->count, sizeof(typeof(*grown->items))); \
		grown->items[grown->count] = (__VA_ARGS__);                                   \
		grown->count++;                                                               \
	})

/* For qsort() and bsearch(), on items that begin with a uint64_t. */
int compare_keys(const void *a, const void *b);
/* Sort items that begin with a uint64_t by it, keeping equal ones in order. Faster than qsort(). */
void sort_by_key(void *items, size_t count, size_t size);
#define list_sort_by_key(list) sort_by_key((list)->items, (list)->count, sizeof(*(list)->items))

/* Owns its strings. items ends with NULL, so it can be an argv. */
struct strings {
	char **items;
	size_t count;
};

void strings_add(struct strings *list, const char *text);
/* The same, but the list takes @text instead of a copy. */
void strings_take(struct strings *list, char *text);
/* With @between between them, but @last before the last. To be freed. */
char *strings_join(const struct strings *list, const char *between, const char *last);
void strings_free(struct strings *list);

struct ints {
	int *items;
	size_t count;
};

bool ints_contain(const struct ints *list, int value);
void ints_sort(struct ints *list);
bool sorted_ints_contain(const struct ints *list, int value);
void ints_free(struct ints *list);
/* Close each as a descriptor, and free the list. */
void ints_close(struct ints *list);

#endif
