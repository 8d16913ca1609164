// SPDX-License-Identifier: GPL-2.0-only
/*
 * Walks backwards from a function, through the jumps and slots that target to it,
 * until it meets the calls.
 */
#include <string.h>

#include "arch/search.h"
#include "symbols/callers.h"
#include "arch/decode.h"
#include "symbols/exits.h"
#include "symbols/part.h"

#define CALLED_THROUGH_POINTER "ends in a jump through a pointer, and may be called through one too"
#define UNPROBED_CALLER "ends in a jump through a pointer, and has a caller that cannot be probed"

/* One file's share of the search. A target is code that leads to the function, or a slot that does. */
struct file_search {
	const struct image *image;
	/* All the targets found so far, and those whose references are yet to be looked for. */
	struct extents known, pending;
};

struct search {
	struct file_search *files;
	size_t nr_files;
	struct sites *sites;
	const char *doubt;
};

static bool add_target(struct file_search *file, struct extent target)
{
	for (size_t i = 0; i < file->known.count; i++)
		if (file->known.items[i].start == target.start)
			return false;
	list_add(&file->known, target);
	list_add(&file->pending, target);
	return true;
}

static void add_slots_named(struct search *search, const char *name)
{
	for (size_t i = 0; i < search->nr_files; i++) {
		const struct link_list *slots = &image_links(search->files[i].image)->slots;

		for (size_t j = 0; j < slots->count; j++) {
			const struct link *slot = &slots->items[j];

			if (!slot->name || strcmp(slot->name, name) != 0)
				continue;
			if (slot->in_data)
				search->doubt = CALLED_THROUGH_POINTER;
			else
				add_target(&search->files[i],
					   (struct extent){ slot->address, slot->address + 1 });
		}
	}
}

static void add_code(struct search *search, struct file_search *file, struct extent code)
{
	const struct link_list *exports = &image_links(file->image)->exports;

	if (!add_target(file, code))
		return;
	if (image_data_holds(file->image, code.start))
		search->doubt = CALLED_THROUGH_POINTER;
	for (size_t i = 0; i < exports->count; i++)
		if (extent_holds(code, exports->items[i].address))
			add_slots_named(search, exports->items[i].name);
}

static void add_return_site(struct search *search, const struct image *image, uint64_t address,
			    struct extent caller)
{
	uint64_t probe = decode_probe_point(image, address, caller.end);
	struct instruction next;

	if (probe)
		sites_add(search->sites, image, probe, PROBE_AFTER_CALL);
	if (probe != decode_skip_unprobed_nops(image, address) &&
	    decode(image, address, caller.end, &next) && next.flow != FLOW_STOP)
		search->doubt = search->doubt ?: UNPROBED_CALLER;
}

static void scan_candidate(struct search *search, struct file_search *file,
			   const struct extents *targets, struct extent candidate)
{
	const struct image *image = file->image;
	struct part part __cleanup(part_free) = {};
	bool checked = false;
	struct instruction insn;

	for (uint64_t at = candidate.start; decode(image, at, candidate.end, &insn);
	     at = insn.next) {
		uint64_t address = decode_address_named(&insn);
		struct extent target = extents_find(targets, address);

		if (!target.end)
			continue;
		if (!checked && !part_scan(&part, image, candidate)) {
			search->doubt = search->doubt ?: UNPROBED_CALLER;
			return;
		}
		checked = true;
		if (insn.flow == FLOW_CALL)
			add_return_site(search, image, insn.next, candidate);
		else if (insn.flow == FLOW_JUMP || insn.flow == FLOW_BRANCH)
			add_code(search, file,
				 image_in_plt(image, at) ? decode_stub_around(&insn) : candidate);
		else if (address == target.start && !decode_is_comparison(&insn))
			search->doubt = CALLED_THROUGH_POINTER;
	}
}

static void follow_pending_targets(struct search *search, struct file_search *file)
{
	struct extents targets __cleanup(extents_free) = file->pending;
	struct extents candidates __cleanup(extents_free) = {};

	file->pending = (struct extents){};
	extents_sort(&targets);
	if (!targets.count)
		return;
	arch_find_referrers(file->image, &targets, &candidates);
	extents_sort(&candidates);
	for (size_t i = 0; i < candidates.count && search->sites->count <= MAX_PROBES; i++)
		if (image_extent_at(file->image, candidates.items[i].start).end)
			scan_candidate(search, file, &targets, candidates.items[i]);
}

const char *callers_find(const struct images *scope, const struct sites *entries,
			 struct sites *sites)
{
	struct file_search *files __free = xzalloc(scope->count * sizeof(*files));
	struct search search = { .files = files, .nr_files = scope->count, .sites = sites };
	bool progress = true;

	for (size_t i = 0; i < scope->count; i++)
		files[i].image = scope->items[i];
	for (size_t i = 0; i < scope->count; i++)
		for (size_t j = 0; j < entries->count; j++)
			if (entries->items[j].image == files[i].image)
				add_code(
					&search, &files[i],
					image_extent_at(files[i].image, entries->items[j].address));
	while (progress) {
		progress = false;
		for (size_t i = 0; i < scope->count; i++) {
			progress |= files[i].pending.count != 0;
			follow_pending_targets(&search, &files[i]);
		}
	}
	for (size_t i = 0; i < scope->count; i++)
		extents_free(&files[i].known);
	return search.doubt;
}
