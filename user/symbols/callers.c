// SPDX-License-Identifier: GPL-2.0-only
/*
 * Walks backwards from a function through the jumps that reach it. Decoding a
 * whole file would be slow, so a search for any four bytes that could be a
 * reference picks the functions to decode.
 */
#include <string.h>

#include "bpf/arch/x86/nops.h"
#include "symbols/callers.h"
#include "symbols/decode.h"
#include "symbols/exits.h"
#include "symbols/part.h"

#define SHORT_JUMP_REACH 130
#define ENDBR64 "\xf3\x0f\x1e\xfa"

#define CALLED_THROUGH_POINTER "ends in a jump through a pointer, and may be called through one too"
#define UNPROBED_CALLER "ends in a jump through a pointer, and has a caller that cannot be probed"

/* One file's share of the search. Its extents are code that leads to the function, or slots. */
struct trail {
	const struct image *image;
	struct extents known, fresh;
};

struct search {
	struct trail *trails;
	size_t nr_trails;
	struct sites *sites;
	const char *doubt;
};

static bool add_lead(struct trail *trail, struct extent lead)
{
	for (size_t i = 0; i < trail->known.count; i++)
		if (trail->known.items[i].start == lead.start)
			return false;
	list_add(&trail->known, lead);
	list_add(&trail->fresh, lead);
	return true;
}

static void add_slots_named(struct search *search, const char *name)
{
	for (size_t i = 0; i < search->nr_trails; i++) {
		const struct link_list *slots = &image_links(search->trails[i].image)->slots;

		for (size_t j = 0; j < slots->count; j++) {
			const struct link *slot = &slots->items[j];

			if (!slot->name || strcmp(slot->name, name) != 0)
				continue;
			if (slot->in_data)
				search->doubt = CALLED_THROUGH_POINTER;
			else
				add_lead(&search->trails[i],
					 (struct extent){ slot->address, slot->address + 1 });
		}
	}
}

static void add_code(struct search *search, struct trail *trail, struct extent code)
{
	const struct link_list *exports = &image_links(trail->image)->exports;

	if (!add_lead(trail, code))
		return;
	if (image_data_holds(trail->image, code.start))
		search->doubt = CALLED_THROUGH_POINTER;
	for (size_t i = 0; i < exports->count; i++)
		if (extent_holds(code, exports->items[i].address))
			add_slots_named(search, exports->items[i].name);
}

static struct extent stub_around(const struct image *image, const struct instruction *jump)
{
	const void *before =
		image_bytes(image, jump->address - strlen(ENDBR64), strlen(ENDBR64), NULL);
	bool marked = before && !memcmp(before, ENDBR64, strlen(ENDBR64));

	return (struct extent){ jump->address - (marked ? strlen(ENDBR64) : 0), jump->next };
}

/* As is_probed() does in the kernel. */
static uint64_t where_leaps_look(const struct image *image, uint64_t address)
{
	for (int i = 0; i < MAX_SKIPPED_NOPS; i++) {
		const void *bytes = image_bytes(image, address, sizeof(uint32_t), NULL);
		uint32_t code = 0;

		if (bytes)
			memcpy(&code, bytes, sizeof(code));
		address += skipped_nop_length(code);
	}
	return address;
}

static void add_return_site(struct search *search, const struct image *image, uint64_t address,
			    struct extent caller)
{
	uint64_t probe = decode_probe_point(image, address, caller.end);
	struct instruction next;

	if (probe)
		sites_add(search->sites, image, probe, PROBE_AFTER_CALL);
	if (probe != where_leaps_look(image, address) &&
	    decode(image, address, caller.end, &next) && next.flow != FLOW_STOP)
		search->doubt = search->doubt ?: UNPROBED_CALLER;
}

static uint64_t address_named(const struct image *image, const struct instruction *insn)
{
	for (int i = 0; image_is_fixed(image) && i < insn->decoded.operand_count_visible; i++)
		if (insn->operands[i].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && !insn->target &&
		    insn->decoded.mnemonic != ZYDIS_MNEMONIC_CMP)
			return insn->operands[i].imm.value.u;
	return insn->target ?: insn->memory;
}

static void read_suspect(struct search *search, struct trail *trail, const struct extents *leads,
			 struct extent suspect)
{
	const struct image *image = trail->image;
	struct part part __cleanup(part_free) = {};
	bool checked = false;
	struct instruction insn;

	for (uint64_t at = suspect.start; decode(image, at, suspect.end, &insn); at = insn.next) {
		uint64_t address = address_named(image, &insn);
		struct extent lead = extents_find(leads, address);

		if (!lead.end)
			continue;
		if (!checked && !part_scan(&part, image, suspect)) {
			search->doubt = search->doubt ?: UNPROBED_CALLER;
			return;
		}
		checked = true;
		if (insn.flow == FLOW_CALL)
			add_return_site(search, image, insn.next, suspect);
		else if (insn.flow == FLOW_JUMP || insn.flow == FLOW_BRANCH)
			add_code(search, trail,
				 image_in_plt(image, at) ? stub_around(image, &insn) : suspect);
		else if (address == lead.start && insn.decoded.mnemonic != ZYDIS_MNEMONIC_CMP)
			search->doubt = CALLED_THROUGH_POINTER;
	}
}

struct hunt {
	const struct image *image;
	const struct extents *leads;
	struct extents *suspects;
};

static void add_suspect(const struct hunt *hunt, uint64_t address)
{
	struct extent suspect = image_extent_at(hunt->image, address);
	const struct extents *found = hunt->suspects;

	if (suspect.end && (!found->count || found->items[found->count - 1].start != suspect.start))
		list_add(hunt->suspects, suspect);
}

static void hunt_in(void *context, const uint8_t *code, uint64_t address, size_t size)
{
	const struct hunt *hunt = context;
	uint64_t lowest = hunt->leads->items[0].start;
	uint64_t span = hunt->leads->items[hunt->leads->count - 1].end - lowest;
	bool fixed = image_is_fixed(hunt->image);

	for (size_t at = 0; at + sizeof(int32_t) <= size; at++) {
		uint64_t target;
		int32_t field;

		memcpy(&field, code + at, sizeof(field));
		target = address + at + sizeof(field) + field;
		if ((target - lowest < span && extents_find(hunt->leads, target).end) ||
		    (fixed && field - lowest < span && extents_find(hunt->leads, field).end))
			add_suspect(hunt, address + at);
	}
}

static void follow_fresh_leads(struct search *search, struct trail *trail)
{
	struct extents leads __cleanup(extents_free) = trail->fresh;
	struct extents suspects __cleanup(extents_free) = {};
	struct hunt hunt = { trail->image, &leads, &suspects };

	trail->fresh = (struct extents){};
	extents_sort(&leads);
	if (!leads.count)
		return;
	image_walk_code(trail->image, hunt_in, &hunt);
	for (size_t i = 0; i < leads.count; i++) {
		for (uint64_t distance = 1; distance <= SHORT_JUMP_REACH; distance++)
			add_suspect(&hunt, leads.items[i].start - distance);
		for (uint64_t distance = 0; distance < SHORT_JUMP_REACH; distance++)
			add_suspect(&hunt, leads.items[i].end + distance);
	}
	extents_sort(&suspects);
	for (size_t i = 0; i < suspects.count && search->sites->count <= MAX_PROBES; i++)
		read_suspect(search, trail, &leads, suspects.items[i]);
}

const char *callers_find(const struct images *scope, const struct sites *entries,
			 struct sites *sites)
{
	struct trail *trails __free = xzalloc(scope->count * sizeof(*trails));
	struct search search = { .trails = trails, .nr_trails = scope->count, .sites = sites };
	bool progress = true;

	for (size_t i = 0; i < scope->count; i++)
		trails[i].image = scope->items[i];
	for (size_t i = 0; i < scope->count; i++)
		for (size_t j = 0; j < entries->count; j++)
			if (entries->items[j].image == trails[i].image)
				add_code(&search, &trails[i],
					 image_extent_at(trails[i].image,
							 entries->items[j].address));
	while (progress) {
		progress = false;
		for (size_t i = 0; i < scope->count; i++) {
			progress |= trails[i].fresh.count != 0;
			follow_fresh_leads(&search, &trails[i]);
		}
	}
	for (size_t i = 0; i < scope->count; i++)
		extents_free(&trails[i].known);
	return search.doubt;
}
