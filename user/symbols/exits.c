// SPDX-License-Identifier: GPL-2.0-only
/*
 * A call ends at a return in the function, or in any code that it reaches by jumps.
 * Probes are matched on the stack pointer, so it does no harm if other calls share
 * that return. Where a jump's target cannot be known, the callers are probed instead,
 * just after their calls.
 */
#include <string.h>

#include "symbols/callers.h"
#include "arch/jumps.h"
#include "arch/probe.h"
#include "symbols/exits.h"
#include "symbols/ifunc.h"
#include "symbols/part.h"
#include "symbols/references.h"

#define TOO_MANY "needs more than 16384 probes"
#define BREAKS_GUARD \
	"was built without BTI, and a probe on its early return would kill a caller that has BTI"
/* The vector routines of libc clear or fill a register or two before anything else. */
#define MAX_TRIVIAL_LEAD 4

struct search {
	const struct images *scope;
	struct exits *exits;
	/* The starts of the parts that have been reached; those from @scanned on are yet to do. */
	struct sites parts;
	size_t scanned;
	/* The first sites are the entries. */
	size_t nr_entries;
	bool has_indirect_tail_call;
};

/* False if the code at @address cannot be followed. */
static bool reach_part(struct search *search, const struct image *image, uint64_t address)
{
	struct extent extent = image_extent_at(image, address);
	struct part part __cleanup(part_free) = {};

	for (size_t i = 0; search->scanned && i < search->nr_entries; i++) {
		const struct site *entry = &search->exits->sites.items[i];

		search->exits->may_repeat |= entry->image == image && entry->address >= address &&
					     extent_holds(extent, entry->address);
	}
	if (extent.end && sites_contain(&search->parts, image, extent.start))
		return true;
	if (!part_scan(&part, image, extent))
		return false;
	sites_add(&search->parts, image, extent.start, 0);
	return true;
}

static bool reach_ifunc(struct search *search, const struct image *image, uint64_t resolver)
{
	struct sites candidates __cleanup(sites_free) = {};

	if (!ifunc_candidates(image, resolver, &candidates))
		return false;
	for (size_t i = 0; i < candidates.count; i++)
		if (!reach_part(search, image, candidates.items[i].address))
			return false;
	return true;
}

/* Every definition, since which one wins depends on how the files are loaded. */
static bool reach_name(struct search *search, const char *name)
{
	bool defined = false;

	for (size_t i = 0; i < search->scope->count; i++) {
		const struct image *image = search->scope->items[i];
		const struct link_list *exports = &image_links(image)->exports;

		for (size_t j = 0; j < exports->count; j++) {
			const struct link *export = &exports->items[j];

			if (strcmp(export->name, name) != 0)
				continue;
			if (!(export->ifunc ? reach_ifunc : reach_part)(search, image,
									export->address))
				return false;
			defined = true;
		}
	}
	return defined;
}

static bool reach(struct search *search, const struct image *image, const struct way *way)
{
	uint64_t address = way->kind == WAY_SLOT ? way->to : 0;
	const struct link *slot;

	if (way->kind == WAY_DIRECT) {
		if (!image_in_plt(image, way->to))
			return reach_part(search, image, way->to);
		address = decode_stub_slot(image, way->to);
	}
	slot = address ? links_slot_at(image_links(image), address) : NULL;
	if (!slot)
		return false;
	return slot->name ? reach_name(search, slot->name)
			  : reach_ifunc(search, image, slot->resolver);
}

/* Is it exported, pointed to or jumped to? */
static bool may_return_to_another_file(const struct image *image, struct extent function)
{
	const struct link_list *exports = &image_links(image)->exports;
	struct references references = {};
	bool found = false;

	for (size_t i = 0; i < exports->count; i++)
		if (extent_holds(function, exports->items[i].address))
			return true;
	references_find(image, &(struct extents){ &function, 1 }, &(struct extents){}, &references);
	for (size_t i = 0; i < references.count; i++)
		found |= references.items[i].kind != REFERENCE_CALL;
	free(references.items);
	return found;
}

static bool breaks_guard(const struct images *scope, const struct image *image, uint64_t probe)
{
	bool guarded = false;

	for (size_t i = 0; i < scope->count; i++)
		guarded |= image_guards_branches(scope->items[i]);
	return guarded && arch_probe_may_break_guard(image, probe) &&
	       may_return_to_another_file(image, image_extent_at(image, probe));
}

static const char *follow(struct search *search, const struct image *image, const struct way *way)
{
	struct instruction insn;
	uint64_t probe;

	if (way->kind != WAY_RETURN) {
		search->exits->jumps_out = true;
		if (reach(search, image, way))
			return NULL;
		/* The probe could not tell such a jump from one in a deeper call. */
		if (jump_frame_state(image, way->from) == FRAME_IN_USE)
			return "jumps to a part that cannot be decoded";
		search->has_indirect_tail_call = true;
		search->exits->may_repeat = true;
	}
	probe = decode(image, way->from, UINT64_MAX, &insn) ? arch_exit_point(&insn) : 0;
	if (!probe)
		return "can leave by an instruction that the kernel cannot probe";
	if (breaks_guard(search->scope, image, probe))
		return BREAKS_GUARD;
	sites_add(&search->exits->sites, image, probe,
		  way->kind == WAY_RETURN ? PROBE_RETURN : PROBE_INDIRECT_TAIL_CALL);
	return search->exits->sites.count > MAX_PROBES ? TOO_MANY : NULL;
}

static const char *scan_reached_parts(struct search *search)
{
	const char *problem = NULL;

	while (search->scanned < search->parts.count && !problem) {
		struct site start = search->parts.items[search->scanned++];
		struct part part __cleanup(part_free) = {};

		if (search->scanned > MAX_PROBES)
			return TOO_MANY;
		part_scan(&part, start.image, image_extent_at(start.image, start.address));
		for (size_t i = 0; i < part.count && !problem; i++)
			problem = follow(search, start.image, &part.items[i]);
	}
	return problem;
}

static void note_lead(struct exits *exits, const struct image *image, struct extent lead)
{
	struct instruction insn;
	unsigned int count = 0;
	bool trivial = true;

	for (uint64_t at = lead.start; decode(image, at, lead.end, &insn); at = insn.next) {
		count += !decode_is_nop(&insn);
		trivial &= decode_is_trivial(&insn);
	}
	if ((!trivial || count > MAX_TRIVIAL_LEAD) && count > exits->unprobed_lead)
		exits->unprobed_lead = count;
}

static const char *add_entry(struct search *search, const struct image *image, uint64_t address)
{
	struct extent extent = image_extent_at(image, address);
	struct part part __cleanup(part_free) = {};
	uint64_t probe;

	if (!extent.end)
		return "has neither a size nor unwind information";
	if (!part_scan(&part, image, extent))
		return "holds bytes that are not instructions";
	if (!decode_starts_instruction(image, address) ||
	    image_frame_at(image, address) == FRAME_IN_USE)
		return "is not the start of a function";
	probe = decode_entry_point(image, address, extent.end);
	if (!probe)
		return "starts with an instruction that the kernel cannot probe";
	if (breaks_guard(search->scope, image, probe))
		return BREAKS_GUARD;
	sites_add(&search->exits->sites, image, probe, PROBE_ENTRY);
	note_lead(search->exits, image, (struct extent){ address, probe });
	search->exits->may_repeat |= part.first_label && part.first_label <= probe;
	reach_part(search, image, address);
	return NULL;
}

static const char *add_entries(struct search *search, const struct image *image,
			       const struct symbol *function, struct sites *entries)
{
	const char *problem = NULL;

	if (!function->ifunc)
		sites_add(entries, image, function->address, 0);
	else if (!ifunc_candidates(image, function->address, entries))
		return "is an IFUNC that may choose code in the vDSO, or that no file shows";
	for (size_t i = 0; i < entries->count && !problem; i++)
		problem = add_entry(search, image, entries->items[i].address);
	return problem;
}

const char *exits_find_entries(const struct images *scope, const struct image *image,
			       const struct symbol *function, struct exits *exits)
{
	struct search search = { .scope = scope, .exits = exits };
	struct sites entries __cleanup(sites_free) = {};
	const char *problem = add_entries(&search, image, function, &entries);

	sites_free(&search.parts);
	return problem;
}

const char *exits_find(const struct images *scope, const struct image *image,
		       const struct symbol *function, struct exits *exits)
{
	struct search search = { .scope = scope, .exits = exits };
	struct sites entries __cleanup(sites_free) = {};
	const char *problem = add_entries(&search, image, function, &entries);

	search.nr_entries = exits->sites.count;
	problem = problem ?: scan_reached_parts(&search);
	if (!problem && search.has_indirect_tail_call)
		exits->doubt = callers_find(scope, &entries, &exits->sites);
	sites_free(&search.parts);
	return problem ?: exits->sites.count > MAX_PROBES ? TOO_MANY : NULL;
}

void exits_free(struct exits *exits)
{
	sites_free(&exits->sites);
	*exits = (struct exits){};
}
