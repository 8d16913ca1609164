// SPDX-License-Identifier: GPL-2.0-only
/*
 * A file does not record whether two symbols at one address were written as aliases or were
 * folded. They count as folded unless they bear one of the marks of a C library's aliases.
 */
#include <string.h>

#include "symbols/names.h"
#include "symbols/twins.h"
#include "util/diag.h"

#define MAX_NAMED 3

/* A symbol at the address of a match. */
struct sharer {
	uint64_t address;
	const struct match *match;
	const struct symbol *symbol;
};

struct sharers {
	struct sharer *items;
	size_t count;
};

/* Their aliases, such as fgetc and getc, may bear no mark, and they are linked with no folding. */
static bool is_c_library(const struct image *image)
{
	static const char *const names[] = { "libc", "libm", "libpthread", "librt", "libresolv" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (image_is_called(image, names[i]))
			return true;
	return false;
}

/* Aliases are often weak, or made by .symver. A reserved name shows a C library that is linked in. */
static bool marks_aliases(const struct symbol *symbol)
{
	return !spelling_is_mangled(symbol->name) &&
	       (symbol->weak || strchr(symbol->name, '@') || text_after(symbol->name, "__") ||
		text_after(symbol->name, "_IO_"));
}

/* Versions and clones of a function, and the variants of a constructor, have one signature. */
static bool is_same_function(const char *first, const char *second)
{
	char *one __free = spelling_signature(first), *other __free = spelling_signature(second);

	return !strcmp(one + strspn(one, "_"), other + strspn(other, "_"));
}

static void add_name(struct strings *names, const struct symbol *own, const struct symbol *twin)
{
	char *ours __free = spelling_readable(own->name);
	char *name __free = spelling_readable(twin->name);

	/* An overload, or another instance of a template. */
	if (!strcmp(name, ours)) {
		free(name);
		name = spelling_signature(twin->name);
	}
	for (size_t i = 0; i < names->count; i++)
		if (!strcmp(names->items[i], name))
			return;
	strings_add(names, name);
}

/* Among the @count symbols at one address. It stops at one more than are named. */
static void find_twins(const struct spelling *spelling, const struct sharer *group, size_t count,
		       struct strings *names)
{
	const struct symbol *own = &group->match->function;
	bool has_aliases = false;

	for (size_t i = 0; i < count; i++)
		has_aliases |= marks_aliases(group[i].symbol);
	for (size_t i = 0; i < count && names->count <= MAX_NAMED; i++) {
		const struct symbol *other = group[i].symbol;

		if (other->name == own->name || (has_aliases && !spelling_is_mangled(other->name)))
			continue;
		if (!names_means(group->match->image, spelling, other) &&
		    !is_same_function(own->name, other->name))
			add_name(names, own, other);
	}
}

static int compare_with_match(const void *key, const void *element)
{
	uint64_t address = *(const uint64_t *)key;
	const struct match *match = element;

	return (address > match->function.address) - (address < match->function.address);
}

/* The @count matches are all those of one file. */
static void find_sharers(const struct match *matches, size_t count, struct sharers *sharers)
{
	for (const struct image *file = matches->image; file; file = image_debuginfo(file)) {
		const struct symbols *functions = image_functions(file);

		for (size_t i = 0; i < functions->count; i++) {
			const struct symbol *symbol = &functions->items[i];
			const struct match *match = bsearch(&symbol->address, matches, count,
							    sizeof(*matches), compare_with_match);

			/* Only what a compiler has made is folded, and that has a size. */
			if (match && symbol->size && !symbol->ifunc && !match->function.ifunc)
				list_add(sharers,
					 (struct sharer){ symbol->address, match, symbol });
		}
	}
	list_sort_by_key(sharers);
}

static void warn(const struct match *match, struct strings *twins, const char *option)
{
	char *name __free = spelling_readable(match->function.name), *list __free = NULL;

	if (twins->count > MAX_NAMED) {
		free(twins->items[MAX_NAMED]);
		twins->items[MAX_NAMED] = xstrdup("others");
	}
	list = strings_join(twins, ", ", " and ");
	diag_warn("%s in %s shares its code with %s, and %s cannot tell them apart\n"
		  "  name a caller that uses only one of them; or build without folding:\n"
		  "  -Wl,--icf=none, gcc -fno-ipa-icf, rustc -Z merge-functions=disabled",
		  name, image_name(match->image), list, option);
}

/* Of the first match that has twins. */
static void warn_in_file(const struct spelling *spelling, const struct match *matches, size_t count,
			 const char *option)
{
	struct strings twins __cleanup(strings_free) = {};
	struct sharers sharers = {};

	if (image_is_go(matches->image) || is_c_library(matches->image))
		return;
	find_sharers(matches, count, &sharers);
	for (size_t first = 0, end = 0; first < sharers.count && !twins.count; first = end) {
		while (end < sharers.count &&
		       sharers.items[end].match == sharers.items[first].match)
			end++;
		find_twins(spelling, &sharers.items[first], end - first, &twins);
		if (twins.count)
			warn(sharers.items[first].match, &twins, option);
	}
	free(sharers.items);
}

void twins_warn(const struct lookup *lookup, const struct matches *matches, const char *option)
{
	for (size_t first = 0, end = 0; first < matches->count && !lookup->by_address;
	     first = end) {
		while (end < matches->count &&
		       matches->items[end].image == matches->items[first].image)
			end++;
		warn_in_file(&lookup->spelling, &matches->items[first], end - first, option);
	}
}
