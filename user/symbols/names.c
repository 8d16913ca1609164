// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "symbols/ifunc.h"
#include "symbols/names.h"

/* Demangling takes microseconds, and a suggestion is not worth seconds. */
#define MAX_SUGGESTED 200000

static bool has_version(const struct symbol *function, const char *version)
{
	const char *at = strchr(function->name, '@');
	const char *own = at ? at + strspn(at, "@") : function->version;

	return !version || (own && !strcmp(own, version));
}

static bool holds_fortran(const struct image *image)
{
	const struct link_list *slots = &image_links(image)->slots;
	const struct symbols *functions = image_functions(image);

	for (size_t i = 0; i < slots->count; i++)
		if (text_after(slots->items[i].name ?: "", "_gfortran_"))
			return true;
	for (size_t i = 0; i < functions->count; i++)
		if (strstr(functions->items[i].name, "_gfortran_") ||
		    !strcmp(functions->items[i].name, "MAIN__"))
			return true;
	return false;
}

bool names_means(const struct image *image, const struct spelling *spelling,
		 const struct symbol *function)
{
	if (spelling_matches_fortran(spelling, function->name) && holds_fortran(image))
		return true;
	/* In Go, main.cold is a function like any other. */
	if (image_is_go(image) && !strcmp(function->name, spelling->name))
		return true;
	return spelling_matches(spelling, function->name) &&
	       has_version(function, spelling->version);
}

static int compare_addresses(const void *a, const void *b)
{
	const struct symbol *first = a, *second = b;

	return (first->address > second->address) - (first->address < second->address);
}

void names_find(const struct image *image, const struct spelling *spelling, struct symbols *found)
{
	struct symbols matches = {};

	for (; image; image = image_debuginfo(image)) {
		const struct symbols *functions = image_functions(image);

		for (size_t i = 0; i < functions->count; i++)
			if (names_means(image, spelling, &functions->items[i]))
				list_add(&matches, functions->items[i]);
	}
	if (!matches.count)
		return;
	qsort(matches.items, matches.count, sizeof(*matches.items), compare_addresses);
	for (size_t i = 0; i < matches.count; i++) {
		if (!i || matches.items[i].address != matches.items[i - 1].address)
			list_add(found, matches.items[i]);
		/* A resolver has a plain name too, and a glob may take both. */
		found->items[found->count - 1].ifunc |= matches.items[i].ifunc;
		found->items[found->count - 1].untyped &= matches.items[i].untyped;
	}
	free(matches.items);
}

void names_find_parts(const struct image *image, const struct spelling *spelling,
		      struct symbols *found)
{
	const struct symbols *functions = image_functions(image_debuginfo(image) ?: image);
	struct extents others __cleanup(extents_free) = {};
	struct symbols parts = {};

	if (spelling->version)
		return;
	for (size_t i = 0; i < functions->count; i++) {
		const struct symbol *symbol = &functions->items[i];

		if (spelling_matches_part(spelling, symbol->name) &&
		    !image_is_go_at(image, symbol->address))
			list_add(&parts, *symbol);
		else if (spelling_is_part(symbol->name))
			list_add(&others, (struct extent){ symbol->address, symbol->address + 1 });
	}
	extents_sort(&others);
	for (size_t i = 0; i < parts.count; i++)
		if (!extents_find(&others, parts.items[i].address).end)
			list_add(found, parts.items[i]);
	free(parts.items);
}

const char *names_inner_body(const struct image *image, const struct spelling *spelling,
			     bool lambdas)
{
	for (; image && !spelling->glob; image = image_debuginfo(image)) {
		const struct symbols *functions = image_functions(image);

		for (size_t i = 0; i < functions->count; i++)
			if (spelling_encloses(spelling, functions->items[i].name, lambdas))
				return functions->items[i].name;
	}
	return NULL;
}

const char *names_at(const struct image *image, uint64_t address)
{
	for (; image; image = image_debuginfo(image)) {
		const struct symbols *functions = image_functions(image);

		for (size_t i = 0; i < functions->count; i++)
			if (functions->items[i].address == address)
				return functions->items[i].name;
	}
	return NULL;
}

void names_suggest(const struct image *image, struct suggestion *suggestion)
{
	for (; image; image = image_debuginfo(image)) {
		const struct symbols *functions = image_functions(image);

		for (size_t i = 0; i < functions->count && i < MAX_SUGGESTED; i++)
			spelling_suggest(suggestion, functions->items[i].name);
	}
}

bool names_exported(const struct image *image, const char *name)
{
	const struct link_list *exports = &image_links(image)->exports;

	for (size_t i = 0; i < exports->count; i++)
		if (!strcmp(exports->items[i].name, name))
			return true;
	return false;
}

const char *names_ifunc_twin(const struct image *image, const struct symbol *function)
{
	const struct symbols *functions = image_functions(image);
	struct sites ours __cleanup(sites_free) = {};

	if (!function->ifunc || !ifunc_candidates(image, function->address, &ours))
		return NULL;
	for (size_t i = 0; i < functions->count; i++) {
		const struct symbol *other = &functions->items[i];
		struct sites theirs __cleanup(sites_free) = {};

		if (!other->ifunc || other->address == function->address)
			continue;
		ifunc_candidates(image, other->address, &theirs);
		for (size_t j = 0; j < theirs.count; j++)
			if (sites_contain(&ours, image, theirs.items[j].address))
				return other->name;
	}
	return NULL;
}
