// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <string.h>

#include "symbols/inlining.h"

#define MAX_READ (24 << 20)
/* libdw inflates every compressed section before it reads any. */
#define MAX_INFLATED (128 << 20)
#define MAX_DEPTH 128

struct search {
	struct inlining *inlining;
	const struct spelling *spelling;
};

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static bool is_wanted(const struct search *search, Dwarf_Die *function)
{
	const char *symbol = text_of(function, DW_AT_linkage_name);
	const char *name = symbol ? NULL : text_of(function, DW_AT_name);

	if (symbol)
		return spelling_matches(search->spelling, symbol);
	/* A C++ function that no other file can call has no linkage name to show its namespace. */
	return name && (spelling_matches(search->spelling, name) ||
			(strstr(search->spelling->name, "::") && !search->spelling->glob &&
			 !strcmp(name, search->spelling->clue)));
}

static void note_copy(const struct search *search, Dwarf_Die *stack, int depth)
{
	const char *caller = NULL;

	for (int i = 0; i < depth; i++) {
		if (dwarf_tag(&stack[i]) != DW_TAG_subprogram)
			continue;
		/* A copy within the function itself is inside its window already. */
		if (is_wanted(search, &stack[i]))
			return;
		caller = text_of(&stack[i], DW_AT_name);
	}
	if (!search->inlining->copies++)
		snprintf(search->inlining->caller, sizeof(search->inlining->caller), "%s",
			 caller ?: "a caller");
}

static bool may_hold_code(int tag)
{
	return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
	       tag == DW_TAG_lexical_block || tag == DW_TAG_namespace;
}

static void read_unit(const struct search *search, Dwarf_Die *unit)
{
	Dwarf_Die stack[MAX_DEPTH];
	int depth = dwarf_child(unit, &stack[0]) ? -1 : 0;

	while (depth >= 0) {
		int tag = dwarf_tag(&stack[depth]);

		if (tag == DW_TAG_inlined_subroutine && is_wanted(search, &stack[depth])) {
			note_copy(search, stack, depth);
		} else if (may_hold_code(tag) && depth + 1 < MAX_DEPTH &&
			   !dwarf_child(&stack[depth], &stack[depth + 1])) {
			depth++;
			continue;
		}
		while (depth >= 0 && dwarf_siblingof(&stack[depth], &stack[depth]))
			depth--;
	}
}

static uint64_t inflated_size(Elf *elf)
{
	Elf_Scn *section = NULL;
	uint64_t size = 0;
	GElf_Chdr header;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getchdr(section, &header))
			size += header.ch_size < MAX_INFLATED ? header.ch_size : MAX_INFLATED;
	return size;
}

void inlining_find(struct inlining *inlining, const struct image *image,
		   const struct spelling *spelling, uint64_t near)
{
	const struct image *source = image_debuginfo(image) ?: image;
	struct search search = { inlining, spelling };
	Dwarf_Off next, own = (Dwarf_Off)-1;
	Dwarf *dwarf = NULL;
	size_t header_size;
	Dwarf_Die unit;

	if (inflated_size(image_elf(source)) >= MAX_INFLATED || inlining->read > MAX_READ)
		inlining->incomplete = true;
	else
		dwarf = dwarf_begin(image_fd(source), DWARF_C_READ);
	if (!dwarf)
		return;
	if (near && dwarf_addrdie(dwarf, near, &unit)) {
		own = dwarf_dieoffset(&unit);
		read_unit(&search, &unit);
	}
	for (Dwarf_Off at = 0; !dwarf_nextcu(dwarf, at, &next, &header_size, NULL, NULL, NULL);
	     at = next) {
		if (at + header_size == own)
			continue;
		inlining->read += next - at;
		inlining->incomplete |= inlining->read > MAX_READ;
		if (inlining->read > MAX_READ)
			break;
		if (dwarf_offdie(dwarf, at + header_size, &unit))
			read_unit(&search, &unit);
	}
	dwarf_end(dwarf);
}
