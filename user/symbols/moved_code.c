// SPDX-License-Identifier: GPL-2.0-only
#include <gelf.h>
#include <string.h>

#include "arch/decode.h"
#include "symbols/moved_code.h"
#include "symbols/references.h"
#include "util/diag.h"
#include "util/process.h"

#define NODE_MOVER "_ZN4node25MapStaticCodeToLargePagesEv"
#define ONLY_UNDER "--under needs no probe, but cannot walk through moved code"
#define NODE_OPTION "--use-largepages"
/* A larger function, such as one of QEMU, may take every step for unrelated reasons. */
#define MAX_MOVER_SIZE 3072

/* What a function that moves code does. */
enum {
	MAPS = 1,
	/* By mremap(), or by a second mmap(). */
	REPLACES = 2,
	ADVISES = 4,
	PROTECTS = 8,
	COPIES = 16,
	ALL_STEPS = 31,
};

static const struct {
	const char *name;
	unsigned int step;
} steps[] = {
	{ "mmap", MAPS },	{ "mmap64", MAPS },	    { "mremap", REPLACES },
	{ "madvise", ADVISES }, { "mprotect", PROTECTS },   { "memcpy", COPIES },
	{ "memmove", COPIES },	{ "__memcpy_chk", COPIES },
};

/* The compiler may fold the rounding up to a page, or to a huge one, into an address. */
static const uint64_t roundings[] = { 0, (4 << 10) - 1, (2 << 20) - 1 };

static bool has_function(const struct image *image, const char *name)
{
	const struct symbols *functions = image_functions(image);

	for (size_t i = 0; i < functions->count; i++)
		if (!strcmp(functions->items[i].name, name))
			return true;
	return false;
}

/* Anywhere in the command, so that it is found behind sh -c or env too. */
static bool has_node_option(const struct target *target)
{
	struct strings words __cleanup(strings_free) = {};
	char *text __free = NULL;

	if (!target->program)
		return false;
	strings_add(&words, getenv("NODE_OPTIONS") ?: "");
	process_read_shebang(target->program, &words);
	for (char *const *word = target->argv; *word; word++)
		strings_add(&words, *word);
	text = strings_join(&words, " ", " ");
	for (char *at = text; (at = strpbrk(at, "_=")); at++)
		*at = *at == '_' ? '-' : ' ';
	return strstr(text, NODE_OPTION " on") || strstr(text, NODE_OPTION " silent");
}

/* BOLT leaves its command line in a note. */
static bool is_hugified(const struct image *image)
{
	Elf *elf = image_elf(image);
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names = 0;

	elf_getshdrstrndx(elf, &names);
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(elf, names, header.sh_name) ?: "";
		Elf_Data *note =
			strcmp(name, ".note.bolt_info") ? NULL : elf_rawdata(section, NULL);

		if (note && note->d_buf &&
		    memmem(note->d_buf, note->d_size, "-hugify", strlen("-hugify")))
			return true;
	}
	return false;
}

/* The ends of the sections of code, where the linker puts etext and __stop_NAME. */
static void find_code_ends(const struct image *image, struct extents *ends)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(image_elf(image), section)) &&
	       gelf_getshdr(section, &header)) {
		for (size_t i = 0; (header.sh_flags & SHF_EXECINSTR) && i < ARRAY_SIZE(roundings);
		     i++) {
			uint64_t end = header.sh_addr + header.sh_size + roundings[i];

			if (image_extent_at(image, end).start != end)
				list_add(ends, (struct extent){ end, end + 1 });
		}
	}
	extents_sort(ends);
}

static unsigned int step_of(const char *name)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(steps); i++)
		if (!strcmp(name, steps[i].name))
			return steps[i].step;
	return 0;
}

static bool sets_up_memory(unsigned int taken)
{
	return (taken & (MAPS | REPLACES)) && (taken & (ADVISES | PROTECTS));
}

/* A slot, or a function of a static program, through which the file takes a step. */
struct callee {
	uint64_t address;
	unsigned int step;
};

struct callees {
	struct callee *items;
	size_t count;
};

/* Returns all the steps that they take. Those of madvise() go in @code or @slots too. */
static unsigned int find_callees(const struct image *image, struct callees *callees,
				 struct extents *code, struct extents *slots)
{
	const struct symbols *functions = image_functions(image);
	const struct links *links = image_links(image);
	unsigned int all = 0;

	for (size_t i = 0; i < links->slots.count; i++) {
		const struct link *slot = &links->slots.items[i];

		if (step_of(slot->name))
			list_add(callees, (struct callee){ slot->address, step_of(slot->name) });
	}
	for (size_t i = 0;
	     !links->exports.count && !image_interpreter(image) && i < functions->count; i++) {
		const struct symbol *function = &functions->items[i];

		if (step_of(function->name))
			list_add(callees,
				 (struct callee){ function->address, step_of(function->name) });
	}
	for (size_t i = 0; i < callees->count; i++) {
		uint64_t at = callees->items[i].address;

		all |= callees->items[i].step;
		if (callees->items[i].step == ADVISES)
			list_add(links_slot_at(links, at) ? slots : code,
				 (struct extent){ at, at + 1 });
	}
	return all;
}

static unsigned int steps_taken(const struct image *image, const struct callees *callees,
				struct extent function)
{
	struct instruction insn;
	unsigned int taken = 0;

	for (uint64_t at = function.start; decode(image, at, function.end, &insn); at = insn.next) {
		uint64_t called = insn.target ?: insn.memory;

		if (image_in_plt(image, called))
			called = decode_stub_slot(image, called);
		for (size_t i = 0; i < callees->count; i++) {
			if (callees->items[i].address != called)
				continue;
			taken |= callees->items[i].step & taken & MAPS ? REPLACES : 0;
			taken |= callees->items[i].step;
			break;
		}
	}
	return taken;
}

/* Itself, or in a function that it calls. */
static bool leads_to_new_memory(const struct image *image, const struct callees *callees,
				struct extent function)
{
	struct instruction insn;

	for (uint64_t at = function.start; decode(image, at, function.end, &insn); at = insn.next)
		if (insn.target && !extent_holds(function, insn.target) &&
		    !image_in_plt(image, insn.target) &&
		    sets_up_memory(
			    steps_taken(image, callees, image_extent_at(image, insn.target))))
			return true;
	return sets_up_memory(steps_taken(image, callees, function));
}

/* Little else takes every step in one function, or has a use for the end of its own code there. */
static bool remaps_code(const struct image *image)
{
	struct extents ends __cleanup(extents_free) = {}, slots __cleanup(extents_free) = {};
	struct extents code __cleanup(extents_free) = {};
	struct references references = {};
	struct callees callees = {};
	bool found = false;

	if (sets_up_memory(find_callees(image, &callees, &code, &slots))) {
		find_code_ends(image, &ends);
		extents_add_all(&code, &ends);
		extents_sort(&code);
		extents_sort(&slots);
		references_find(image, &code, &slots, &references);
	}
	for (size_t i = 0; i < references.count && !found; i++) {
		const struct reference *reference = &references.items[i];
		struct extent function = image_extent_at(image, reference->from);

		if (!extents_find(&ends, reference->to).end)
			found = function.end - function.start <= MAX_MOVER_SIZE &&
				steps_taken(image, &callees, function) == ALL_STEPS;
		else if (reference->kind == REFERENCE_POINTER)
			found = leads_to_new_memory(image, &callees, function);
	}
	free(references.items);
	free(callees.items);
	return found;
}

static bool preloads_mover(const struct image_set *set)
{
	const char *preloaded = getenv("LD_PRELOAD") ?: "";

	for (size_t i = 1; i < set->of_target.count; i++)
		if (strstr(preloaded, basename(image_name(set->of_target.items[i]))) &&
		    remaps_code(set->of_target.items[i]))
			return true;
	return false;
}

static const char *why_it_will_move(const struct image_set *set, const struct target *target,
				    const struct image *image)
{
	/* A running process has shown what it does. */
	if (!target->program && images_contain(&set->of_target, image))
		return NULL;
	if (target->program && preloads_mover(set))
		return "has its code remapped by a library in LD_PRELOAD";
	if (has_function(image, NODE_MOVER))
		return has_node_option(target) ? "is given --use-largepages" : NULL;
	if (is_hugified(image))
		return "was built with BOLT's -hugify";
	return remaps_code(image) ? "has a function that remaps its code" : NULL;
}

static const struct moved_code *find(struct image_set *set, const struct target *target,
				     const struct site *site)
{
	if (!images_contain(&set->examined, site->image)) {
		const char *why = why_it_will_move(set, target, site->image);

		list_add(&set->examined, (struct image *)site->image);
		if (why)
			list_add(&set->moved,
				 (struct moved_code){ site->image, { 0, UINT64_MAX }, 0, why });
	}
	for (size_t i = 0; i < set->moved.count; i++)
		if (set->moved.items[i].image == site->image &&
		    extent_holds(set->moved.items[i].code, site->address))
			return &set->moved.items[i];
	return NULL;
}

bool moved_code_holds(struct image_set *set, const struct target *target, const struct site *site)
{
	return find(set, target, site);
}

int moved_code_refuse(struct image_set *set, const struct target *target, const struct site *site,
		      const char *name)
{
	const struct moved_code *moved = find(set, target, site);

	if (!moved)
		return 0;
	if (moved->pid)
		return fail(
			"cannot gate %s in %s: process %d has moved that code to anonymous memory, where no probe fires\n"
			"  start it without huge pages for its code; " ONLY_UNDER,
			name, image_name(site->image), moved->pid);
	return fail(
		"cannot gate %s in %s: it %s, and a probe that is moved to anonymous memory with the code would kill it\n"
		"  run it without huge pages for its code, or use -p if it moves none in this run;\n  " ONLY_UNDER,
		name, image_name(site->image), moved->why);
}
