// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "symbols/inlining.h"
#include "symbols/lookup.h"
#include "symbols/names.h"
#include "symbols/ranges.h"
#include "symbols/tail_calls.h"
#include "symbols/twins.h"
#include "util/diag.h"

/* For each file. Inlined copies may be all that there is to find, so they are worth some seconds. */
#define DWARF_BUDGET (1 << 30)
/* Each reads all the symbols of a file. */
#define MAX_TWIN_SEARCHES 64

struct range_search {
	char *name;
	struct lookup lookup;
	struct tail_calls tails;
	/* How many files the set had when their calls were searched. */
	size_t nr_in_scope;
};

/* One file's inlined copies, as they are found. */
struct copies {
	const struct image *image;
	const char *name;
	struct code_ranges *ranges;
	struct extents code;
};

void code_ranges_add(struct code_ranges *ranges, const struct image *image, struct extent extent,
		     enum mark_shift mark, const char *what, const char *label)
{
	list_add(ranges, (struct code_range){ image, extent.start, extent.end, mark, what,
					      xstrdup(label) });
}

static void add_copy(void *context, struct extent code, const char *caller)
{
	struct copies *copies = context;
	char *label __free = xformat("%s in %s", copies->name, caller);

	code_ranges_add(copies->ranges, copies->image, code, MARK_INSIDE, "inlined", label);
	list_add(&copies->code, code);
}

static void add_copies(const struct range_search *search, struct jump_graph *graph,
		       const struct image *image, const struct matches *matches,
		       struct code_ranges *ranges)
{
	const struct lookup *lookup = &search->lookup;
	struct copies copies = { .image = image, .name = lookup->typed, .ranges = ranges };
	struct inlining inlining = { .budget = DWARF_BUDGET,
				     .visit = add_copy,
				     .context = &copies };
	struct extents bodies __cleanup(extents_free) = {};

	matches_extents(matches, image, &bodies);
	inlining_find(&inlining, image, &lookup->spelling, &bodies);
	if (inlining.doubt)
		diag_warn(
			"%s may miss inlined copies of %s: %s %s\n"
			"  name a function that is not inlined, or write FILE:FUNC to search one file",
			search->tails.option, lookup->typed, image_name(image), inlining.doubt);
	extents_sort(&copies.code);
	jump_graph_add_copies(graph, image, &copies.code, lookup->typed);
	extents_free(&copies.code);
}

static void add_function(const struct range_search *search, struct jump_graph *graph,
			 const struct match *match)
{
	const struct symbol *function = &match->function;

	/* A glob may take in the few instructions of the C runtime that are like that. */
	if (!jump_graph_add(graph, match->image, function->address,
			    function->ifunc ? NODE_IFUNC : NODE_FUNCTION, function->name) &&
	    !search->lookup.spelling.glob)
		diag_warn("%s cannot see %s in %s: it has neither a size nor unwind information\n"
			  "  name its caller, or a function that it calls",
			  search->tails.option, function->name, image_name(match->image));
}

static void warn_of_ifunc_twin(const struct range_search *search, const struct matches *matches)
{
	const struct lookup *lookup = &search->lookup;

	for (size_t i = 0; i < matches->count && i < MAX_TWIN_SEARCHES && !lookup->by_address;
	     i++) {
		const struct match *match = &matches->items[i];
		const char *twin = names_ifunc_twin(match->image, &match->function);
		char *name __free = NULL, *other __free = NULL;

		if (!twin || spelling_matches(&lookup->spelling, twin))
			continue;
		name = spelling_readable(match->function.name);
		other = spelling_readable(twin);
		diag_warn("%s in %s shares its code with %s, and %s cannot tell them apart\n"
			  "  name a caller that uses only one of them",
			  name, image_name(match->image), other, search->tails.option);
		return;
	}
}

/* Even without a jump to it, such as one that holds only the handlers of exceptions. */
static void add_parts(const struct lookup *lookup, struct jump_graph *graph,
		      const struct image *image)
{
	struct symbols parts = {};

	names_find_parts(image, &lookup->spelling, &parts);
	for (size_t i = 0; i < parts.count; i++)
		jump_graph_add_part(graph, image, &parts.items[i]);
	free(parts.items);
}

static void add_named_code(const struct range_search *search, struct jump_graph *graph,
			   const struct matches *matches, struct code_ranges *ranges)
{
	for (size_t i = 0; i < matches->count; i++) {
		add_function(search, graph, &matches->items[i]);
		if (!i || matches->items[i].image != matches->items[i - 1].image)
			add_parts(&search->lookup, graph, matches->items[i].image);
	}
	for (size_t i = 0; i < graph->nodes.count; i++) {
		const struct node *node = graph->nodes.items[i];

		if (node->kind != NODE_IFUNC)
			code_ranges_add(ranges, node->image, node->extent, MARK_INSIDE,
					node->kind == NODE_PART ? "cold" : "function", node->name);
	}
}

/* @matches are those in @searched, which are among the files of @scope. */
static void add_ranges(struct range_search *search, const struct images *scope,
		       const struct images *searched, const struct matches *matches,
		       struct code_ranges *ranges)
{
	struct jump_graph graph __cleanup(jump_graph_free) = { .scope = scope };

	warn_of_ifunc_twin(search, matches);
	twins_warn(&search->lookup, matches, search->tails.option);
	add_named_code(search, &graph, matches, ranges);
	for (size_t i = 0; i < searched->count; i++)
		add_copies(search, &graph, searched->items[i], matches, ranges);
	if (!graph.nodes.count)
		return;
	jump_graph_complete(&graph);
	tail_calls_mark(&search->tails, &graph, scope == searched, ranges);
}

static int check_address(const struct lookup *lookup)
{
	uint64_t address = lookup->matches.items[0].function.address;

	if (image_extent_at(lookup->file, address).start == address ||
	    names_at(lookup->file, address))
		return 0;
	return fail("%s in %s is not the start of a function\n"
		    "  give its address in the file, as nm and objdump show it",
		    lookup->typed, image_name(lookup->file));
}

/* A name such as "operator*" means itself if there is such a function, though only inlined. */
static void prefer_inlined_to_glob(struct lookup *lookup)
{
	struct spelling literal __cleanup(spelling_free) = {};
	struct inlining inlining = { .budget = DWARF_BUDGET };

	if (!lookup->spelling.glob ||
	    (!strpbrk(lookup->typed, "(<") && !strstr(lookup->typed, "operator")))
		return;
	spelling_init(&literal, lookup->typed, false);
	for (size_t i = 0; i < lookup->images.count && !inlining.copies; i++)
		inlining_find(&inlining, lookup->images.items[i], &literal, &(struct extents){});
	if (inlining.copies)
		lookup_again(lookup, false);
}

static int start(struct range_search *search, struct image_set *set, const struct target *target,
		 struct code_ranges *ranges)
{
	struct lookup *lookup = &search->lookup;
	const char *option = search->tails.option;
	size_t before = ranges->count;

	if (lookup_start(lookup, option, search->name, set, target) ||
	    (lookup->by_address && check_address(lookup)))
		return -1;
	search->nr_in_scope = set->all.count;
	if (!lookup->images.count) {
		diag_warn(
			"no file called %s is loaded yet\n"
			"  %s will look for %s in any that is; give its path to have the name checked now",
			lookup->file_name, option, lookup->typed);
		return 0;
	}
	prefer_inlined_to_glob(lookup);
	add_ranges(search, &set->all, &lookup->images, &lookup->matches, ranges);
	if (ranges->count > before) {
		lookup_warn_of_inner_body(lookup, option);
		return 0;
	}
	if (!lookup->matches.count)
		return lookup_report_missing(lookup, set);
	return fail("cannot tell where the code of %s in %s lies\n"
		    "  name its caller, or a function that it calls",
		    lookup->typed, image_name(lookup->matches.items[0].image));
}

struct range_search *range_search_start(const char *option, const char *name, struct image_set *set,
					const struct target *target, struct code_ranges *ranges)
{
	struct range_search *search = xzalloc(sizeof(*search));

	search->name = xstrdup(name);
	search->tails.option = option;
	search->lookup.file_may_come_later = true;
	if (!start(search, set, target, ranges))
		return search;
	range_search_free(search);
	return NULL;
}

static void search_one_more(struct range_search *search, const struct image *image,
			    struct code_ranges *ranges)
{
	struct images alone = { (struct image **)&image, 1 };
	struct lookup *lookup = &search->lookup;
	struct matches matches = {};
	size_t before = ranges->count;

	if (!lookup_covers(lookup, image))
		return;
	lookup_in_late_image(lookup, image, &matches);
	add_ranges(search, &alone, &alone, &matches, ranges);
	free(matches.items);
	if (lookup->file_name && ranges->count == before)
		diag_warn("no function '%s' in %s\n"
			  "  it may be misspelt or stripped",
			  lookup->typed, image_name(image));
}

void range_search_catch_up(struct range_search *search, const struct image_set *set,
			   struct code_ranges *ranges)
{
	for (size_t i = 0; i < set->all.count; i++) {
		if (i >= search->nr_in_scope)
			tail_calls_extend(&search->tails, set->all.items[i], ranges);
		if (!images_contain(&search->lookup.images, set->all.items[i]))
			search_one_more(search, set->all.items[i], ranges);
	}
}

void range_search_extend(struct range_search *search, const struct image *image,
			 struct code_ranges *ranges)
{
	tail_calls_extend(&search->tails, image, ranges);
	search_one_more(search, image, ranges);
}

void range_search_free(struct range_search *search)
{
	if (!search)
		return;
	tail_calls_free(&search->tails);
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
