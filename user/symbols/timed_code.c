// SPDX-License-Identifier: GPL-2.0-only
/*
 * A sample takes its call's start from what the probe left under the frame's CFA. So only code
 * that cannot run without passing the probe is marked: elsewhere it would find an earlier call's.
 */
#include <string.h>

#include "arch/decode.h"
#include "symbols/ifunc.h"
#include "symbols/inlining.h"
#include "symbols/lookup.h"
#include "symbols/moved_code.h"
#include "symbols/names.h"
#include "symbols/part.h"
#include "symbols/sizeless.h"
#include "symbols/timed_code.h"
#include "symbols/twins.h"
#include "util/diag.h"
#include "util/text.h"

#define MAX_FUNCTIONS 4096
/* Inlined copies only give a warning here, which is not worth seconds. */
#define DWARF_BUDGET (24 << 20)
#define USE_IN "write --in for --under, which probes the exits too"
#define INLINED_WAYS_OUT "time a caller, or mark it __attribute__((noinline))"
/* In place of -1, for one of a glob's functions. */
#define PASSED_OVER 1

struct search {
	const struct timed_request *request;
	struct lookup lookup;
	/* Of the matches. */
	struct sites starts;
	struct code_ranges *ranges;
	struct passed_over passed;
};

static int refuse(struct search *search, const struct timed_entry *entry, const char *reason,
		  const char *way_out)
{
	char *name __free = spelling_readable(entry->name);

	if (search->lookup.spelling.glob) {
		passed_over_add(&search->passed, entry->name, reason);
		return PASSED_OVER;
	}
	return fail("cannot time %s in %s with one probe: it %s\n  %s", name,
		    image_name(entry->image), reason, way_out);
}

static int refuse_go(const struct image *image)
{
	return fail(
		"cannot time a function of %s: Go moves its stacks, and its goroutines between threads\n"
		"  leave out --slower-than, or time a system call with --in",
		image_name(image));
}

static int refuse_tail_call(struct search *search, const struct timed_entry *entry,
			    const struct way *way)
{
	const char *symbol = way->kind == WAY_DIRECT ? names_at(entry->image, way->to) : NULL;
	char *callee __free = symbol ? spelling_readable(symbol) : NULL;
	char *reason __free = xformat("can end in a tail call%s%s, which takes it off the stack",
				      callee ? " to " : "", callee ?: "");

	return refuse(search, entry, reason, USE_IN "; or name its caller");
}

/* Does @way lead to a cold part, which runs in the same frame? */
static bool stays_in_frame(const struct image *image, const struct way *way)
{
	uint64_t start = image_extent_at(image, way->to).start;
	const char *symbol = start ? names_at(image, start) : NULL;

	return start && (image_frame_at(image, way->from) == FRAME_IN_USE ||
			 image_frame_at(image, way->to) == FRAME_IN_USE ||
			 (symbol && spelling_is_part(symbol)));
}

/* Such as parse.part.0, which does the work after a test or two, and has a probe of its own. */
static bool leads_to_clone(const struct search *search, const struct timed_entry *entry,
			   const struct way *way)
{
	const char *symbol = names_at(entry->image, way->to);
	const char *suffix = symbol ? text_after(symbol, entry->name) : NULL;

	return suffix && *suffix == '.' && sites_contain(&search->starts, entry->image, way->to);
}

/* @parts has the starts of the function's code that is known so far. */
static int follow(struct search *search, const struct timed_entry *entry, const struct way *way,
		  struct sites *parts)
{
	const struct image *image = entry->image;
	struct extent part;

	if (way->kind == WAY_RETURN)
		return 0;
	if (way->kind != WAY_DIRECT)
		return refuse_tail_call(search, entry, way);
	part = image_extent_at(image, way->to);
	if (sites_contain(parts, image, part.start) || leads_to_clone(search, entry, way))
		return 0;
	if (!stays_in_frame(image, way))
		return refuse_tail_call(search, entry, way);
	sites_add(parts, image, part.start, 0);
	code_ranges_add(search->ranges, image, part, MARK_INSIDE, "cold", entry->name);
	return 0;
}

static int add_cold_parts(struct search *search, const struct timed_entry *entry)
{
	const struct image *image = entry->image;
	struct sites parts __cleanup(sites_free) = {};

	sites_add(&parts, image, image_extent_at(image, entry->function).start, 0);
	for (size_t i = 0; i < parts.count; i++) {
		struct part part __cleanup(part_free) = {};

		if (!part_scan(&part, image, image_extent_at(image, parts.items[i].address)))
			return refuse(search, entry, "jumps to a part that cannot be decoded",
				      "name its caller");
		for (size_t j = 0; j < part.count; j++) {
			int error = follow(search, entry, &part.items[j], &parts);

			if (error)
				return error;
		}
	}
	return 0;
}

static int place_probe(struct search *search, struct timed_entry *entry)
{
	const struct timed_request *request = search->request;
	const struct image *image = entry->image;
	struct extent first_block = image_extent_at(image, entry->function);
	struct part part __cleanup(part_free) = {};

	if (!first_block.end)
		return refuse(search, entry, "has neither a size nor unwind information",
			      "name its caller");
	if (!part_scan(&part, image, first_block))
		return refuse(search, entry, "holds bytes that are not instructions",
			      "name its caller");
	if (!decode_starts_instruction(image, entry->function) ||
	    image_frame_at(image, entry->function) == FRAME_IN_USE)
		return refuse(search, entry, "is not the start of a function",
			      "give its address in the file, as nm and objdump show it");
	first_block.start = entry->function;
	first_block.end = part.first_label ?: first_block.end;
	entry->probe = arch_entry_probe(image, first_block, request->reads_arguments);
	if (!entry->probe.address)
		return refuse(search, entry,
			      "starts with a loop, or with an instruction that takes no probe",
			      USE_IN "; or name its caller");
	return moved_code_refuse(request->images, request->target,
				 &(struct site){ image, entry->probe.address, 0 }, entry->name);
}

static int add_entry(struct search *search, struct timed_entry entry, struct timed_entries *entries)
{
	struct extent timed = image_extent_at(entry.image, entry.function);
	size_t before = search->ranges->count;
	int error = place_probe(search, &entry) ?: add_cold_parts(search, &entry);

	while (error && search->ranges->count > before)
		free(search->ranges->items[--search->ranges->count].label);
	if (error)
		return error < 0 ? -1 : 0;
	timed.start = entry.probe.passed_at;
	code_ranges_add(search->ranges, entry.image, timed, MARK_INSIDE, "function", entry.name);
	list_add(entries, entry);
	return 0;
}

static int list_entries(struct search *search, const struct match *match,
			struct timed_entries *entries)
{
	struct timed_entry entry = { .image = match->image, .name = match->function.name };
	const char *twin = names_ifunc_twin(match->image, &match->function);
	const char *doubt = sizeless_doubt(match->image, &match->function);
	size_t first = search->starts.count;

	if (image_is_go_at(match->image, match->function.address))
		return refuse_go(match->image);
	if (doubt && search->lookup.spelling.glob)
		return refuse(search, &entry, doubt, "name it exactly");
	if (!match->function.ifunc)
		sites_add(&search->starts, match->image, match->function.address, 0);
	else if (!ifunc_candidates(match->image, match->function.address, &search->starts))
		return refuse(search, &entry,
			      "is an IFUNC that may choose code in the vDSO, or that no file shows",
			      "name its caller");
	if (twin)
		diag_warn("%s in %s shares its code with %s, whose calls are timed too", entry.name,
			  image_name(entry.image), twin);
	for (size_t i = first; i < search->starts.count; i++) {
		entry.function = search->starts.items[i].address;
		list_add(entries, entry);
	}
	return 0;
}

/* No jump leads to one that holds only the handlers of exceptions. */
static void add_named_parts(struct search *search, const struct image *image)
{
	struct symbols parts = {};

	names_find_parts(image, &search->lookup.spelling, &parts);
	for (size_t i = 0; i < parts.count; i++)
		if (image_frame_at(image, parts.items[i].address) == FRAME_IN_USE)
			code_ranges_add(search->ranges, image,
					image_extent_at(image, parts.items[i].address), MARK_INSIDE,
					"cold", parts.items[i].name);
	free(parts.items);
}

static int check_inlining(const struct lookup *lookup)
{
	struct inlining inlining = { .budget = DWARF_BUDGET };

	for (size_t i = 0; i < lookup->images.count && !lookup->by_address; i++) {
		struct extents bodies __cleanup(extents_free) = {};

		matches_extents(&lookup->matches, lookup->images.items[i], &bodies);
		if (bodies.count || !lookup->matches.count)
			inlining_find(&inlining, lookup->images.items[i], &lookup->spelling,
				      &bodies);
	}
	if (inlining.copies && !lookup->matches.count)
		return fail(
			"cannot time %s: it is inlined wherever it is called, as in %s\n  " INLINED_WAYS_OUT,
			lookup->typed, inlining.caller);
	if (inlining.copies)
		diag_warn(
			"%s is also inlined in %zu place%s, as in %s, and those calls are not timed\n  " INLINED_WAYS_OUT,
			lookup->typed, inlining.copies, plural(inlining.copies), inlining.caller);
	else if (inlining.doubt && lookup->matches.count)
		diag_note("cannot tell whether %s is also inlined: its file %s", lookup->typed,
			  inlining.doubt);
	return 0;
}

static int find_functions(struct search *search, struct timed_entries *found)
{
	const struct timed_request *request = search->request;
	const struct matches *matches = &search->lookup.matches;
	struct lookup *lookup = &search->lookup;

	if (lookup_start(lookup, "--under", request->name, request->images, request->target))
		return -1;
	if (matches->count > MAX_FUNCTIONS)
		return fail("'%s' matches %zu functions, more than the %d that can be timed\n"
			    "  narrow the glob, or name a file",
			    lookup->typed, matches->count, MAX_FUNCTIONS);
	if (!matches->count && image_is_go(lookup->images.items[0]) &&
	    strchr(lookup->spelling.name, '.'))
		return refuse_go(lookup->images.items[0]);
	for (size_t i = 0; i < matches->count; i++)
		if (list_entries(search, &matches->items[i], found) < 0)
			return -1;
	twins_warn(lookup, matches, "a probe");
	lookup_warn_of_inner_body(lookup, "--under");
	if (check_inlining(lookup))
		return -1;
	return matches->count ? 0 : lookup_report_missing(lookup, request->images);
}

int timed_code_find(const struct timed_request *request, struct timed_entries *entries,
		    struct code_ranges *ranges)
{
	struct search search = { .request = request, .ranges = ranges };
	struct timed_entries found = {};
	int error = find_functions(&search, &found);
	size_t total = found.count + search.passed.count;

	for (size_t i = 0; i < found.count && !error; i++) {
		error = add_entry(&search, found.items[i], entries);
		if (!search.lookup.by_address &&
		    (!i || found.items[i].image != found.items[i - 1].image))
			add_named_parts(&search, found.items[i].image);
	}
	error = error ?: passed_over_report(&search.passed, &search.lookup, total);
	free(found.items);
	sites_free(&search.starts);
	lookup_free(&search.lookup);
	return error;
}
