// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <string.h>

#include "unwind/jit_names.h"
#include "unwind/perf_map.h"
#include "util/diag.h"

#define MAX_SHOWN 4

void jit_names_init(struct jit_names *names, const struct predicates *predicates)
{
	for (size_t i = 0; i < predicates->count; i++) {
		const struct predicate *predicate = &predicates->items[i];
		struct jit_name *name = &names->items[names->count];

		if (predicate->kind != CODE_JIT)
			continue;
		name->predicate = predicate;
		name->function = perf_map_function(predicate->name + strspn(predicate->name, "*"));
		name->function[strcspn(name->function, " *")] = '\0';
		name->nearest.typed = name->function;
		names->count++;
	}
}

/* A path may hold brackets, so a text that was copied from the map is not always its own glob. */
static bool matches(const char *typed, const char *text)
{
	return !strcmp(typed, text) || !fnmatch(typed, text, 0);
}

/* From "Shop.Cart.total" to "Cart.total", "total" and NULL. */
static const char *drop_qualifier(const char *function)
{
	const char *dot = strchr(function, '.');

	return dot ? dot + 1 : NULL;
}

static void remember(struct jit_name *name, const char *text)
{
	if (name->found.count > MAX_SHOWN)
		return;
	for (size_t i = 0; i < name->found.count; i++)
		if (!strcmp(name->found.items[i], text))
			return;
	strings_add(&name->found, text);
}

static bool name_matches(struct jit_name *name, const char *text, const char *function)
{
	const char *typed = name->predicate->name, *untiered = perf_map_without_tier(text);
	bool has_function = strcmp(function, text) != 0;
	bool found = matches(typed, text) || (untiered != text && matches(typed, untiered));

	for (; function && !found; function = has_function ? drop_qualifier(function) : NULL) {
		found = has_function && matches(typed, function);
		if (!name->found.count && *function)
			suggestion_offer(&name->nearest, function);
	}
	if (found)
		remember(name, untiered);
	return found;
}

enum jit_mark jit_names_match(struct jit_names *names, const char *text)
{
	char *function __free = perf_map_function(text);
	uint8_t marks = 0;

	for (size_t i = 0; i < names->count; i++)
		if (name_matches(&names->items[i], text, function))
			marks |= names->items[i].predicate->mark;
	if (marks & MARK_FOR_NOT_UNDER)
		return JIT_NOT_UNDER;
	return marks ? JIT_UNDER : JIT_OTHER;
}

void jit_names_describe(const struct jit_names *names, struct strings *lines)
{
	for (size_t i = 0; i < names->count; i++) {
		const struct jit_name *name = &names->items[i];
		struct strings shown __cleanup(strings_free) = {};
		char *list __free = NULL;

		for (size_t j = 0; j < name->found.count; j++)
			strings_add(&shown, j < MAX_SHOWN ? name->found.items[j] : "more");
		list = strings_join(&shown, ", ", " and ");
		strings_take(lines, xformat("%s %s matches %s", name->predicate->option + 2,
					    name->predicate->value,
					    shown.count ? list : "no line of a perf map so far"));
	}
}

void jit_names_warn_of_unmatched(const struct jit_names *names)
{
	for (size_t i = 0; i < names->count; i++) {
		const struct jit_name *name = &names->items[i];
		char *hint __free = suggestion_hint(
			&name->nearest, "jit:",
			"a function is listed once it has been called; look for its name in /tmp/perf-PID.map");

		if (!name->found.count)
			diag_warn("%s %s matched no line of a perf map\n  %s",
				  name->predicate->option, name->predicate->value, hint);
	}
}

void jit_names_free(struct jit_names *names)
{
	for (size_t i = 0; i < names->count; i++) {
		strings_free(&names->items[i].found);
		free(names->items[i].function);
	}
}
