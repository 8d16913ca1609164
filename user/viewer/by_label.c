// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <string.h>
#include <sys/param.h>

#include "util/list.h"
#include "viewer/by_label.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

bool label_matches(const struct kept_window *window, const char *glob)
{
	size_t length = json_string_length(window->label);
	char *text __free = NULL;

	if (!window->label)
		return false;
	if (json_is_integer(window->label))
		text = json_dumps(window->label, JSON_ENCODE_ANY);
	else
		text = xzalloc(length + 1);
	/* A zero byte would hide the rest from fnmatch(). No UTF-8 has the byte in its place. */
	for (size_t i = 0; i < length; i++)
		text[i] = (char)(json_string_value(window->label)[i] ?: '\xff');
	return text && !fnmatch(glob, text, 0);
}

static int kind_of_label(const struct kept_window *window)
{
	if (!window->label)
		return window->label_unreadable;
	return json_is_integer(window->label) ? 2 : 3 + window->label_cut;
}

static int compare_labels(const struct kept_window *a, const struct kept_window *b)
{
	size_t length = json_string_length(a->label);

	if (kind_of_label(a) != kind_of_label(b))
		return kind_of_label(a) - kind_of_label(b);
	if (!json_is_string(a->label))
		return ORDER(json_integer_value(a->label), json_integer_value(b->label));
	return ORDER(length, json_string_length(b->label))
		       ?: memcmp(json_string_value(a->label), json_string_value(b->label), length);
}

static int by_label_and_duration(const void *first, const void *second)
{
	const struct kept_window *const *a = first, *const *b = second;

	return compare_labels(*a, *b) ?: ORDER(kept_window_ns(*a), kept_window_ns(*b));
}

static int greatest_total_first(const void *first, const void *second)
{
	const struct label_group *a = first, *b = second;

	return ORDER(b->total_ns, a->total_ns) ?: compare_labels(*a->windows, *b->windows);
}

void label_groups_make(struct label_groups *groups, const struct kept_window *windows, size_t count)
{
	const struct kept_window **sorted = xzalloc((count + 1) * sizeof(void *));

	*groups = (struct label_groups){ .windows = sorted };
	for (size_t i = 0; i < count; i++)
		if (!windows[i].inherited)
			sorted[groups->window_count++] = &windows[i];
	qsort((void *)sorted, groups->window_count, sizeof(void *), by_label_and_duration);
	for (size_t i = 0; i < groups->window_count; i++) {
		struct label_group *group;

		if (!i || compare_labels(sorted[i - 1], sorted[i]))
			list_add(groups, (struct label_group){ .windows = &sorted[i] });
		group = &groups->items[groups->count - 1];
		group->count++;
		group->total_ns = MIN(group->total_ns + kept_window_ns(sorted[i]), INT64_MAX);
	}
	if (groups->count)
		qsort(groups->items, groups->count, sizeof(*groups->items), greatest_total_first);
}

void label_groups_free(struct label_groups *groups)
{
	free(groups->items);
	free((void *)groups->windows);
}

uint64_t label_group_percentile(const struct label_group *group, unsigned int hundredths)
{
	return kept_window_ns(group->windows[(group->count * hundredths + 9999) / 10000 - 1]);
}
