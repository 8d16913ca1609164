// SPDX-License-Identifier: GPL-2.0-only
/* A resolver can return only the functions whose addresses it, or a helper of its own, takes. */
#include <string.h>

#include "arch/decode.h"
#include "symbols/ifunc.h"

#define VDSO_PREFIX "__vdso_"

/* The address that @insn puts in a register, or 0. */
static uint64_t address_taken(const struct image *image, const struct instruction *insn)
{
	const struct link *slot =
		insn->memory ? links_slot_at(image_links(image), insn->memory) : NULL;
	const struct link_list *exports = &image_links(image)->exports;
	uint64_t address;

	if (decode_takes_address(insn, &address))
		return address;
	for (size_t i = 0; slot && slot->name && i < exports->count; i++)
		if (!exports->items[i].ifunc && !strcmp(exports->items[i].name, slot->name))
			return exports->items[i].address;
	return 0;
}

static bool scan_resolver(const struct image *image, uint64_t resolver, struct sites *candidates,
			  struct sites *helpers)
{
	struct extent extent = image_extent_at(image, resolver);
	struct instruction insn;

	for (uint64_t at = resolver; decode(image, at, extent.end, &insn); at = insn.next) {
		uint64_t address = address_taken(image, &insn);
		const char *text = image_bytes(image, address, strlen(VDSO_PREFIX), NULL);

		if (decode_returns_variable(&insn))
			return false;
		if (address && text && !memcmp(text, VDSO_PREFIX, strlen(VDSO_PREFIX)))
			return false;
		if (address && image_extent_at(image, address).start == address &&
		    !sites_contain(candidates, image, address))
			sites_add(candidates, image, address, 0);
		if (helpers && insn.target && !extent_holds(extent, insn.target))
			sites_add(helpers, image, insn.target, 0);
	}
	return true;
}

bool ifunc_candidates(const struct image *image, uint64_t resolver, struct sites *candidates)
{
	struct sites helpers __cleanup(sites_free) = {};

	if (!scan_resolver(image, resolver, candidates, &helpers))
		return false;
	for (size_t i = 0; i < helpers.count && !candidates->count; i++)
		if (!scan_resolver(image, helpers.items[i].address, candidates, NULL))
			return false;
	return candidates->count;
}
