// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "arch/decode.h"
#include "arch/search.h"
#include "symbols/exits.h"
#include "symbols/landings.h"
#include "symbols/part.h"
#include "util/text.h"

#define MAX_START_UP_SIZE 256

static void add_landings(const struct image *image, struct extent function, struct sites *sites)
{
	struct part part __cleanup(part_free) = {};
	size_t before = sites->count;

	/* Go's switches of stack end no call of C. */
	if (image_is_go_at(image, function.start))
		return;
	arch_find_landings(image, function, sites);
	/* A probe is safe only in code that is nothing but instructions. */
	if (sites->count > before && !part_scan(&part, image, function))
		sites->count = before;
}

/*
 * A loader's entry point calls the loader, restores the first stack pointer and jumps to the program.
 * That leaves no call, and every exec would take its traps. Returns the jump's address, or 0.
 */
static uint64_t jump_to_program(const struct image *image)
{
	const Elf64_Ehdr *header = image_contents(image);
	struct instruction insn;
	bool calls = false;

	for (uint64_t at = header->e_entry;
	     decode(image, at, header->e_entry + MAX_START_UP_SIZE, &insn); at = insn.next) {
		calls |= insn.flow == FLOW_CALL;
		if (insn.flow != FLOW_ON && insn.flow != FLOW_CALL)
			return calls && insn.flow == FLOW_JUMP ? at : 0;
	}
	return 0;
}

void landings_find(const struct image *image, struct sites *sites)
{
	struct extents candidates __cleanup(extents_free) = {};
	uint64_t start_up = jump_to_program(image);

	arch_find_stack_loaders(image, &candidates);
	extents_sort(&candidates);
	for (size_t i = 0; i < candidates.count; i++)
		if (!extent_holds(candidates.items[i], start_up))
			add_landings(image, candidates.items[i], sites);
}

void landings_find_exit(const struct image *image, struct sites *sites)
{
	const struct symbols *functions = image_functions(image);
	struct exits exits __cleanup(exits_free) = {};

	for (size_t i = 0; i < functions->count && !exits.sites.count; i++)
		if (!strcmp(functions->items[i].name, "_Exit"))
			exits_find_entries(&(struct images){}, image, &functions->items[i], &exits);
	if (exits.sites.count)
		sites_add(sites, image, exits.sites.items[0].address, PROBE_UNWIND_START);
}

bool landings_in_v8_builtin(const struct image *image, uint64_t address)
{
	const struct symbols *functions = image_functions(image);
	struct extent code = image_extent_at(image, address);

	for (size_t i = 0; i < functions->count; i++)
		if (extent_holds(code, functions->items[i].address) &&
		    text_after(functions->items[i].name, "Builtins_"))
			return true;
	return false;
}
