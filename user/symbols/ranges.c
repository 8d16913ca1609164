// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/ifunc.h"
#include "symbols/lookup.h"
#include "symbols/part.h"
#include "symbols/ranges.h"

struct range_search {
	char *name;
	struct lookup lookup;
};

static void add_range(struct code_ranges *ranges, const struct image *image, struct extent extent,
		      const char *what, const char *label)
{
	if (extent.end)
		list_add(ranges, (struct code_range){ image, extent.start, extent.end, MARK_INSIDE,
						      what, xstrdup(label) });
}

static void add_function(struct code_ranges *ranges, const struct image *image, uint64_t address,
			 const char *label)
{
	struct extent extent = image_extent_at(image, address);
	struct part part __cleanup(part_free) = {};

	add_range(ranges, image, extent, "function", label);
	part_scan(&part, image, extent);
	for (size_t i = 0; i < part.count; i++)
		if (part.items[i].kind == WAY_DIRECT &&
		    image_frame_at(image, part.items[i].from) == FRAME_IN_USE)
			add_range(ranges, image, image_extent_at(image, part.items[i].to), "cold",
				  label);
}

static void add_matches(struct code_ranges *ranges, const struct matches *matches)
{
	for (size_t i = 0; i < matches->count; i++) {
		const struct match *match = &matches->items[i];
		struct sites entries __cleanup(sites_free) = {};

		if (match->function.ifunc)
			ifunc_candidates(match->image, match->function.address, &entries);
		else
			sites_add(&entries, match->image, match->function.address, 0);
		for (size_t j = 0; j < entries.count; j++)
			add_function(ranges, match->image, entries.items[j].address,
				     match->function.name);
	}
}

struct range_search *range_search_start(const char *option, const char *name, struct image_set *set,
					const struct target *target, struct code_ranges *ranges)
{
	struct range_search *search = xzalloc(sizeof(*search));

	search->name = xstrdup(name);
	if (lookup_start(&search->lookup, option, search->name, set, target) ||
	    (!search->lookup.matches.count && lookup_report_missing(&search->lookup, set))) {
		range_search_free(search);
		return NULL;
	}
	add_matches(ranges, &search->lookup.matches);
	return search;
}

void range_search_extend(struct range_search *search, const struct image *image,
			 struct code_ranges *ranges)
{
	struct matches matches = {};

	if (!search->lookup.file)
		lookup_in_image(&search->lookup, image, &matches);
	add_matches(ranges, &matches);
	free(matches.items);
}

void range_search_free(struct range_search *search)
{
	if (!search)
		return;
	lookup_free(&search->lookup);
	free(search->name);
	free(search);
}

void code_ranges_free(struct code_ranges *ranges)
{
	for (size_t i = 0; i < ranges->count; i++)
		free(ranges->items[i].label);
	free(ranges->items);
	*ranges = (struct code_ranges){};
}
