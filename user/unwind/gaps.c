// SPDX-License-Identifier: GPL-2.0-only
#include <gelf.h>
#include <search.h>
#include <string.h>

#include "arch/stack.h"
#include "elf/machine.h"
#include "unwind/gaps.h"
#include "util/text.h"

/* For each file. What lies beyond is left to frame pointers, and start-up stays quick. */
#define MAX_INSTRUCTIONS 100000

struct branch {
	uint64_t address;
	struct unwind_rule rule;
};

struct exploration {
	const struct image *image;
	const struct rule_ranges *known;
	struct rule_ranges found;
	/* Addresses, in a tree of tsearch(). */
	void *seen;
	size_t nr_seen;
	struct {
		struct branch *items;
		size_t count;
	} pending;
};

static int compare_keys(const void *a, const void *b)
{
	return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void keep_key(void *key __maybe_unused)
{
}

static bool is_new(const struct exploration *exploration, uint64_t address)
{
	return address && !rule_ranges_find(exploration->known, address) &&
	       !tfind((void *)address, &exploration->seen, compare_keys);
}

static void add_branch(struct exploration *exploration, uint64_t address, struct unwind_rule rule)
{
	if (is_new(exploration, address))
		list_add(&exploration->pending, (struct branch){ address, rule });
}

/* A call may never return, and what follows it is then another function, or a part of this one. */
static bool may_go_on_after_call(const struct exploration *exploration,
				 const struct instruction *insn)
{
	struct extent extent = image_extent_at(exploration->image, insn->address);
	struct instruction next;

	if (extent.end)
		return insn->next < extent.end;
	return !image_extent_at(exploration->image, insn->next).end &&
	       decode(exploration->image, insn->next, UINT64_MAX, &next) && !decode_is_nop(&next);
}

static bool goes_on(const struct exploration *exploration, const struct instruction *insn)
{
	if (insn->flow == FLOW_CALL)
		return may_go_on_after_call(exploration, insn);
	/* Until it is bound, a PLT entry's slot leads to the instruction after the jump. */
	if (insn->flow == FLOW_JUMP)
		return !insn->target && image_in_plt(exploration->image, insn->address) &&
		       insn->next % stack_plt_entry_size();
	return insn->flow == FLOW_ON || insn->flow == FLOW_BRANCH;
}

static void follow(struct exploration *exploration, struct branch at)
{
	struct instruction insn;

	while (exploration->nr_seen < MAX_INSTRUCTIONS && is_new(exploration, at.address) &&
	       decode(exploration->image, at.address, UINT64_MAX, &insn)) {
		tsearch((void *)at.address, &exploration->seen, compare_keys);
		exploration->nr_seen++;
		rule_ranges_add(&exploration->found, at.address, insn.next, &at.rule);
		add_branch(exploration, insn.target,
			   insn.flow == FLOW_CALL ? stack_entry_rule() : at.rule);
		if (!goes_on(exploration, &insn) || !stack_follow(&insn, &at.rule))
			return;
		at.address = insn.next;
	}
}

static void explore(struct exploration *exploration, uint64_t address, struct unwind_rule rule)
{
	add_branch(exploration, address, rule);
	while (exploration->pending.count)
		follow(exploration, exploration->pending.items[--exploration->pending.count]);
}

/* Functions that only the loader calls. Some linkers put their addresses only in relocations. */
static void explore_array(struct exploration *exploration, const GElf_Shdr *array)
{
	const uint8_t *bytes =
		image_bytes(exploration->image, array->sh_addr, array->sh_size, NULL);
	Elf *elf = image_elf(exploration->image);
	Elf_Scn *section = NULL;
	uint64_t address = 0;
	GElf_Rela relocation;
	GElf_Shdr header;

	for (size_t at = 0; bytes && at + sizeof(address) <= array->sh_size;
	     at += sizeof(address)) {
		memcpy(&address, bytes + at, sizeof(address));
		explore(exploration, address, stack_entry_rule());
	}
	while (!address && (section = elf_nextscn(elf, section)) &&
	       gelf_getshdr(section, &header)) {
		Elf_Data *data = header.sh_type == SHT_RELA ? elf_getdata(section, NULL) : NULL;

		for (int i = 0; data && gelf_getrela(data, i, &relocation); i++)
			if (relocation.r_offset - array->sh_addr < array->sh_size &&
			    !GELF_R_SYM(relocation.r_info))
				explore(exploration, relocation.r_addend, stack_entry_rule());
	}
}

static void explore_section(struct exploration *exploration, const GElf_Shdr *header,
			    const char *name)
{
	uint64_t step = stack_plt_entry_size();

	if (header->sh_type == SHT_INIT_ARRAY || header->sh_type == SHT_FINI_ARRAY)
		explore_array(exploration, header);
	if (!strcmp(name, ".init") || !strcmp(name, ".fini"))
		explore(exploration, header->sh_addr, stack_entry_rule());
	if (!image_in_plt(exploration->image, header->sh_addr) ||
	    !image_bytes(exploration->image, header->sh_addr, header->sh_size, NULL))
		return;
	for (uint64_t at = strcmp(name, ".plt") ? 0 : step; at < header->sh_size; at += step)
		explore(exploration, header->sh_addr + at, stack_entry_rule());
}

static void explore_sections(struct exploration *exploration)
{
	Elf *elf = image_elf(exploration->image);
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names = 0;

	elf_getshdrstrndx(elf, &names);
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header))
		if (header.sh_flags & SHF_ALLOC)
			explore_section(exploration, &header,
					elf_strptr(elf, names, header.sh_name) ?: "");
}

static void explore_functions(struct exploration *exploration)
{
	const struct symbols *functions = image_functions(exploration->image);
	GElf_Ehdr file = {};

	gelf_getehdr(image_elf(exploration->image), &file);
	/* Nothing calls the entry point, or a cold part. */
	for (size_t i = 0; i < functions->count; i++)
		if (functions->items[i].address != file.e_entry &&
		    is_new(exploration, functions->items[i].address) &&
		    !strstr(functions->items[i].name, ".cold"))
			explore(exploration, functions->items[i].address, stack_entry_rule());
}

/* clone() has no unwind data from its system call on, as none could fit both parent and child. */
static void explore_system_calls(struct exploration *exploration)
{
	const struct rule_ranges *known = exploration->known;

	for (size_t i = 0; i + 1 < known->count; i++) {
		const struct rule_range *range = &known->items[i];
		const struct unwind_rule *rule = rule_set_at(known->set, range->rule);
		uint64_t end = range->start + range->size;

		if (known->items[i + 1].start > end &&
		    rule_set_at(known->set, known->items[i + 1].rule)->kind == RULE_END &&
		    rule->kind == RULE_REGISTER && rule->base == native_machine.dwarf_sp &&
		    stack_is_system_call(exploration->image, end))
			explore(exploration, end, *rule);
	}
}

void gaps_add_rules(const struct image *image, struct rule_ranges *ranges)
{
	struct exploration exploration = { .image = image,
					   .known = ranges,
					   .found.set = ranges->set };

	explore_system_calls(&exploration);
	explore_sections(&exploration);
	explore_functions(&exploration);
	for (size_t i = 0; i < exploration.found.count; i++)
		list_add(ranges, exploration.found.items[i]);
	rule_ranges_sort(ranges);
	rule_ranges_free(&exploration.found);
	tdestroy(exploration.seen, keep_key);
	free(exploration.pending.items);
}
