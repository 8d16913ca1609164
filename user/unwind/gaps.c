// SPDX-License-Identifier: GPL-2.0-only
#include <gelf.h>
#include <search.h>
#include <string.h>
#include <sys/param.h>

#include "arch/stack.h"
#include "elf/machine.h"
#include "unwind/gaps.h"
#include "util/text.h"

/* For each file. What lies beyond is left to frame pointers, and start-up stays quick. */
#define MAX_INSTRUCTIONS 100000
#define NR_PROOF_PASSES 8
#define PLT_ALIGNMENT 4
/* The region of all code that is reached from a function's entry with no call on the way. */
#define CERTAIN 0

/* An instruction, and the rule that holds before it. */
struct step {
	uint64_t address, next;
	struct unwind_rule rule;
	size_t region;
};

/*
 * The code that is reached from behind one call. If that never returns, the code belongs to some
 * other frame. So its rules count only once they prove to fit a return, or code that is known.
 */
struct region {
	struct step first;
	/* The region of the call, and one whose rules this one's run into. */
	size_t parent, joined;
	bool fits, clashes;
};

struct exploration {
	const struct image *image;
	struct rule_ranges *ranges;
	/* Each struct step so far, in a tree of tsearch(). */
	void *steps;
	size_t nr_steps;
	struct {
		struct step *items;
		size_t count;
	} pending;
	struct {
		struct region *items;
		size_t count;
	} regions;
};

static int compare_steps(const void *a, const void *b)
{
	const struct step *first = a, *second = b;

	return (first->address > second->address) - (first->address < second->address);
}

static bool same_cfa(const struct unwind_rule *a, const struct unwind_rule *b)
{
	return a->base == b->base && a->cfa_offset == b->cfa_offset;
}

/* Does @step have a rule already? Then note whether the two agree. */
static bool meets_known_code(struct exploration *exploration, const struct step *step)
{
	const struct rule_range *range = rule_ranges_find(exploration->ranges, step->address);
	struct step **found = range ? NULL : tfind(step, &exploration->steps, compare_steps);
	struct region *regions = exploration->regions.items, *ours = &regions[step->region];
	size_t other = found ? (*found)->region : CERTAIN;

	if (!range && !found)
		return false;
	if (!same_cfa(&step->rule, found ? &(*found)->rule
					 : rule_set_at(exploration->ranges->set, range->rule))) {
		ours->clashes = true;
		regions[other].clashes = true;
	} else if (other == CERTAIN) {
		ours->fits = true;
	} else if (other != step->region) {
		ours->joined = other;
	}
	return true;
}

static void add_entry(struct exploration *exploration, uint64_t address)
{
	if (address)
		list_add(&exploration->pending,
			 (struct step){ .address = address, .rule = stack_entry_rule() });
}

static bool is_followed_by_code(const struct image *image, const struct instruction *insn)
{
	struct instruction next;

	return decode(image, insn->next, UINT64_MAX, &next) && !decode_is_nop(&next);
}

static void follow_call(struct exploration *exploration, const struct instruction *insn,
			struct step after)
{
	const struct image *image = exploration->image;
	struct extent extent = image_extent_at(image, insn->address);
	size_t parent = after.region;

	/* That only pushes an address. */
	if (insn->target == insn->next)
		return;
	add_entry(exploration, insn->target);
	if (extent.end
		    ? insn->next >= extent.end
		    : image_extent_at(image, insn->next).end || !is_followed_by_code(image, insn))
		return;
	after.region = exploration->regions.count;
	list_add(&exploration->regions,
		 (struct region){ .first = after, .parent = parent, .joined = after.region });
}

/* Add what may run after @step, whose instruction is @insn, to the pending steps. */
static void follow(struct exploration *exploration, struct step step,
		   const struct instruction *insn)
{
	struct region *region = &exploration->regions.items[step.region];
	const struct unwind_rule empty = stack_entry_rule();
	bool goes_on = insn->flow == FLOW_ON || insn->flow == FLOW_BRANCH;

	if (insn->flow == FLOW_RETURN || (insn->flow == FLOW_JUMP && !insn->target)) {
		region->fits |= same_cfa(&step.rule, &empty);
		region->clashes |= insn->flow == FLOW_RETURN && !same_cfa(&step.rule, &empty);
		goes_on = insn->flow == FLOW_JUMP &&
			  image_in_plt(exploration->image, insn->address) &&
			  stack_plt_jump_goes_on(insn) &&
			  is_followed_by_code(exploration->image, insn);
	} else if (!stack_follow(insn, &step.rule)) {
		region->clashes = true;
		return;
	}
	step.address = insn->next;
	if (goes_on)
		list_add(&exploration->pending, step);
	if (insn->flow == FLOW_CALL) {
		follow_call(exploration, insn, step);
	} else if (insn->target) {
		step.address = insn->target;
		list_add(&exploration->pending, step);
	}
}

static void take_pending_steps(struct exploration *exploration)
{
	while (exploration->pending.count) {
		struct step step = exploration->pending.items[--exploration->pending.count];
		struct instruction insn;

		if (meets_known_code(exploration, &step) ||
		    exploration->nr_steps == MAX_INSTRUCTIONS ||
		    !decode(exploration->image, step.address, UINT64_MAX, &insn))
			continue;
		step.next = insn.next;
		tsearch(memcpy(xzalloc(sizeof(step)), &step, sizeof(step)), &exploration->steps,
			compare_steps);
		exploration->nr_steps++;
		follow(exploration, step, &insn);
	}
}

static void explore(struct exploration *exploration, uint64_t entry)
{
	add_entry(exploration, entry);
	take_pending_steps(exploration);
}

static bool is_proven(const struct exploration *exploration, size_t index)
{
	const struct region *region = &exploration->regions.items[index];

	return index == CERTAIN || (region->fits && !region->clashes);
}

/* A proof holds too for the code that leads to it, which is in an earlier or a later region. */
static void explore_behind_calls(struct exploration *exploration)
{
	struct region *regions;

	for (size_t i = CERTAIN + 1; i < exploration->regions.count; i++) {
		list_add(&exploration->pending, exploration->regions.items[i].first);
		take_pending_steps(exploration);
	}
	regions = exploration->regions.items;
	for (int pass = 0; pass < NR_PROOF_PASSES; pass++) {
		for (size_t i = exploration->regions.count - 1; i > CERTAIN; i--) {
			regions[i].fits |= is_proven(exploration, regions[i].joined);
			regions[regions[i].parent].fits |= is_proven(exploration, i);
		}
	}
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
		explore(exploration, address);
	}
	while (!address && (section = elf_nextscn(elf, section)) &&
	       gelf_getshdr(section, &header)) {
		Elf_Data *data = header.sh_type == SHT_RELA ? elf_getdata(section, NULL) : NULL;

		for (int i = 0; data && gelf_getrela(data, i, &relocation); i++)
			if (relocation.r_offset - array->sh_addr < array->sh_size &&
			    !GELF_R_SYM(relocation.r_info))
				explore(exploration, relocation.r_addend);
	}
}

static void explore_section(struct exploration *exploration, const GElf_Shdr *header,
			    const char *name)
{
	if (header->sh_type == SHT_INIT_ARRAY || header->sh_type == SHT_FINI_ARRAY)
		explore_array(exploration, header);
	if (!strcmp(name, ".init") || !strcmp(name, ".fini"))
		explore(exploration, header->sh_addr);
	if (!image_in_plt(exploration->image, header->sh_addr) ||
	    !image_bytes(exploration->image, header->sh_addr, header->sh_size, NULL))
		return;
	for (uint64_t at = 0; at < header->sh_size; at += PLT_ALIGNMENT)
		if (stack_enters_plt(exploration->image, header->sh_addr, header->sh_addr + at))
			explore(exploration, header->sh_addr + at);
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

static void explore_functions(struct exploration *exploration, const struct extents *gaps)
{
	const struct symbols *functions = image_functions(exploration->image);
	GElf_Ehdr file = {};

	gelf_getehdr(image_elf(exploration->image), &file);
	for (size_t i = 0; i < functions->count; i++) {
		const struct symbol *function = &functions->items[i];

		/* That spares most functions a search of a large file's ranges. */
		if (function->address % FUNCTION_ALIGNMENT == 0 &&
		    !extents_find(gaps, function->address).end)
			continue;
		/* V8's builtins build and drop each other's frames. Leave them to frame pointers. */
		if (text_after(function->name, "Builtins_"))
			continue;
		/* Nothing calls the entry point, or a cold part. */
		if (function->address != file.e_entry && !strstr(function->name, ".cold") &&
		    !stack_is_displaced(function->name))
			explore(exploration, function->address);
	}
}

/* clone() has no unwind data from its system call on, as none could fit both parent and child. */
static void explore_system_call(struct exploration *exploration, const struct rule_range *before,
				const struct rule_range *after)
{
	const struct rule_set *set = exploration->ranges->set;
	const struct unwind_rule *rule = rule_set_at(set, before->rule);
	uint64_t address = before->start + before->size;

	if (rule_set_at(set, after->rule)->kind != RULE_END || rule->kind != RULE_REGISTER ||
	    rule->base != native_machine.dwarf_sp ||
	    !stack_is_system_call(exploration->image, address))
		return;
	list_add(&exploration->pending, (struct step){ .address = address, .rule = *rule });
	take_pending_steps(exploration);
}

/* Add the gaps that hold an aligned address to @gaps. The many others only pad functions. */
static void survey_gaps(struct exploration *exploration, struct extents *gaps)
{
	const struct rule_ranges *ranges = exploration->ranges;
	uint64_t end = 0;

	for (size_t i = 0; i < ranges->count; i++) {
		const struct rule_range *range = &ranges->items[i];

		if (i && end != range->start)
			explore_system_call(exploration, range - 1, range);
		if (roundup(end, FUNCTION_ALIGNMENT) < range->start)
			list_add(gaps, (struct extent){ end, range->start });
		end = range->start + range->size;
	}
	list_add(gaps, (struct extent){ end, UINT64_MAX });
}

static void add_if_proven(const void *node, VISIT visit, void *context)
{
	const struct step *step = *(struct step *const *)node;
	struct exploration *exploration = context;

	if ((visit == postorder || visit == leaf) && is_proven(exploration, step->region))
		rule_ranges_add(exploration->ranges, step->address, step->next, &step->rule);
}

void gaps_add_rules(const struct image *image, struct rule_ranges *ranges)
{
	struct exploration exploration = { .image = image, .ranges = ranges };
	struct extents gaps __cleanup(extents_free) = {};

	list_add(&exploration.regions, (struct region){});
	survey_gaps(&exploration, &gaps);
	explore_sections(&exploration);
	explore_functions(&exploration, &gaps);
	explore_behind_calls(&exploration);
	twalk_r(exploration.steps, add_if_proven, &exploration);
	rule_ranges_sort(ranges);
	tdestroy(exploration.steps, free);
	free(exploration.pending.items);
	free(exploration.regions.items);
}
