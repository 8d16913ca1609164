// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <gelf.h>
#include <string.h>

#include "elf/dwarf_file.h"
#include "elf/file.h"
#include "elf/gopclntab.h"
#include "symbols/dwarf_names.h"
#include "symbols/inlining.h"
#include "util/progress.h"

#define MAX_DEPTH 256
#define NR_VERDICTS 4093
/* libdw inflates every compressed section before it reads any, and this much faster. */
#define INFLATION_ALLOWANCE 5
#define UNREAD_SPLIT \
	"has debug information in a .dwo or .dwp file that is missing or cannot be read"
#define UNREAD_DWZ "has debug information in a dwz file that is missing or cannot be read"

struct search {
	struct inlining *inlining;
	const struct image *image;
	const struct spelling *spelling;
	const struct extents *bodies;
	/* Where in our memory the entries lie that the bodies refer to. */
	struct extents origins;
	struct dwarf_file file, dwz;
	/* Of the unit that is being read. */
	int language;
	/* Most copies are of a few functions, whose names need to be demangled only once. */
	struct verdict {
		const void *origin;
		bool wanted;
	} verdicts[NR_VERDICTS];
};

/* It is shown stack[depth], which lies within the entries before it. True to see its children. */
typedef bool (*entry_visitor)(struct search *search, Dwarf_Die *stack, int depth);

static bool is_wanted(struct search *search, Dwarf_Die *function)
{
	Dwarf_Die origin = dwarf_names_origin(function);
	struct verdict *verdict = &search->verdicts[(uintptr_t)origin.addr % NR_VERDICTS];

	if (verdict->origin != origin.addr)
		*verdict = (struct verdict){
			origin.addr,
			extents_find(&search->origins, (uintptr_t)origin.addr).end ||
				dwarf_names_match(&origin, search->language, search->spelling)
		};
	return verdict->wanted;
}

static int compare_with_start(const void *key, const void *element)
{
	const struct extent *code = key, *body = element;

	return extent_holds(*code, body->start) ? 0 : code->start > body->start ? 1 : -1;
}

static bool holds_a_body(const struct search *search, Dwarf_Die *die)
{
	struct extent code;
	Dwarf_Addr base;

	for (ptrdiff_t at = 0; search->bodies->count &&
			       (at = dwarf_ranges(die, at, &base, &code.start, &code.end)) > 0;)
		if (code.start && bsearch(&code, search->bodies->items, search->bodies->count,
					  sizeof(code), compare_with_start))
			return true;
	return false;
}

/* A linker leaves the DWARF of a function that it discards, with addresses from about zero. */
static bool was_discarded(const struct search *search, Dwarf_Die *function)
{
	Dwarf_Addr base, start, end;

	return dwarf_ranges(function, 0, &base, &start, &end) <= 0 ||
	       !image_extent_at(search->image, start).end;
}

static void count_copy(struct inlining *inlining, const char *caller)
{
	if (!inlining->copies++)
		snprintf(inlining->caller, sizeof(inlining->caller), "%s", caller);
}

static void note_copy(struct search *search, Dwarf_Die *stack, int depth)
{
	struct inlining *inlining = search->inlining;
	Dwarf_Die *holder = NULL;
	struct extent code;
	const char *caller;
	Dwarf_Addr base;

	for (int i = 0; i < depth; i++)
		if (dwarf_tag(&stack[i]) == DW_TAG_subprogram)
			holder = &stack[i];
	/* A copy within the function itself adds nothing. */
	if (!holder || was_discarded(search, holder) || holds_a_body(search, holder))
		return;
	caller = dwarf_names_plain(holder) ?: "a caller";
	count_copy(inlining, caller);
	for (ptrdiff_t at = 0; inlining->visit && (at = dwarf_ranges(&stack[depth], at, &base,
								     &code.start, &code.end)) > 0;)
		if (code.start < code.end && image_extent_at(search->image, code.start).end)
			inlining->visit(inlining->context, code, caller);
}

static bool visit_copy(struct search *search, Dwarf_Die *stack, int depth)
{
	if (dwarf_tag(&stack[depth]) != DW_TAG_inlined_subroutine ||
	    !is_wanted(search, &stack[depth]))
		return true;
	note_copy(search, stack, depth);
	return false;
}

static bool visit_body(struct search *search, Dwarf_Die *stack, int depth)
{
	Dwarf_Die *die = &stack[depth];

	if (dwarf_tag(die) == DW_TAG_subprogram && holds_a_body(search, die)) {
		uintptr_t origin = (uintptr_t)dwarf_names_origin(die).addr;

		list_add(&search->origins, (struct extent){ origin, origin + 1 });
	}
	return dwarf_tag(die) != DW_TAG_inlined_subroutine;
}

/* Rust's methods and C++'s lambdas have their code within their types. */
static bool may_hold_code(int tag)
{
	switch (tag) {
	case DW_TAG_subprogram:
	case DW_TAG_inlined_subroutine:
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type:
		return true;
	default:
		return false;
	}
}

static void read_unit(struct search *search, Dwarf_Die *unit, entry_visitor visit)
{
	Dwarf_Die stack[MAX_DEPTH];
	int depth = dwarf_child(unit, &stack[0]) ? -1 : 0;
	Dwarf_Off size = 0;

	search->language = dwarf_srclang(unit);
	while (depth >= 0) {
		size = dwarf_cuoffset(&stack[depth]);
		if (may_hold_code(dwarf_tag(&stack[depth])) && visit(search, stack, depth) &&
		    depth + 1 < MAX_DEPTH && !dwarf_child(&stack[depth], &stack[depth + 1])) {
			depth++;
			continue;
		}
		while (depth >= 0 && dwarf_siblingof(&stack[depth], &stack[depth]))
			depth--;
	}
	search->inlining->budget -= (int64_t)size;
}

/* Either the units that hold a body, which are read whatever the budget, or the others. */
static void read_units(struct search *search, bool own, entry_visitor visit)
{
	const Elf_Data *all = elf_getdata(file_section(search->file.elf, ".debug_info"), NULL);
	Dwarf *dwarf = search->file.dwarf;
	Dwarf_Die unit, split;
	Dwarf_CU *at = NULL;
	uint8_t type;
	int status;

	while (!(status = dwarf_get_units(dwarf, at, &at, NULL, &type, &unit, NULL))) {
		progress_show(search->file.activity, dwarf_dieoffset(&unit), all ? all->d_size : 0);
		if ((type != DW_UT_compile && type != DW_UT_skeleton) ||
		    dwarf_srclang(&unit) == DW_LANG_Go || holds_a_body(search, &unit) != own)
			continue;
		if (!own && search->inlining->budget < 0) {
			search->inlining->doubt = DWARF_TOO_MUCH;
			return;
		}
		if (type == DW_UT_compile)
			read_unit(search, &unit, visit);
		else if (!dwarf_cu_info(at, NULL, NULL, NULL, &split, NULL, NULL, NULL) &&
			 split.addr)
			read_unit(search, &split, visit);
		else
			search->inlining->doubt = UNREAD_SPLIT;
	}
	if (status < 0)
		search->inlining->doubt = DWARF_MALFORMED;
}

static const char *open_dwarf(const struct search *search, struct dwarf_file *file, int fd)
{
	int64_t budget = search->inlining->budget;

	return dwarf_file_open(file, fd, image_name(search->image),
			       budget > 0 ? budget * INFLATION_ALLOWANCE : 0);
}

/* Left to itself, libdw would take any file at the link's path, and keep quiet if there is none. */
static const char *load_dwz(struct search *search)
{
	int fd = image_dwz_fd(search->image);

	if (!file_section(search->file.elf, ".gnu_debugaltlink"))
		return NULL;
	if (fd < 0 || open_dwarf(search, &search->dwz, fd) || dwarf_file_load(&search->dwz))
		return UNREAD_DWZ;
	dwarf_setalt(search->file.dwarf, search->dwz.dwarf);
	return NULL;
}

/* Returns NULL, or why nothing was read. */
static const char *read_file(struct search *search)
{
	const struct spelling *spelling = search->spelling;
	/* A glob has many bodies, and the name of one clone does not mean the whole function. */
	bool by_bodies = search->bodies->count && !spelling->glob && !strchr(spelling->name, '.');
	Elf *elf = search->file.elf;
	const char *problem;
	bool by_name;

	if (!file_section(elf, ".debug_info") && !file_section(elf, ".zdebug_info"))
		return NULL;
	/* DWARF 5's form of the link, which libdw does not follow. */
	if (file_section(elf, ".debug_sup"))
		return UNREAD_DWZ;
	by_name = dwarf_names_may_match(elf, spelling);
	if (!by_name && !by_bodies)
		return NULL;
	problem = dwarf_file_load(&search->file) ?: load_dwz(search);
	if (problem)
		return problem;
	if (by_bodies)
		read_units(search, true, visit_body);
	extents_sort(&search->origins);
	read_units(search, true, visit_copy);
	if (by_name)
		read_units(search, false, visit_copy);
	return NULL;
}

static bool is_wanted_in_go(void *context, const char *name)
{
	const struct spelling *spelling = ((struct search *)context)->spelling;

	return !strcmp(name, spelling->name) || spelling_matches(spelling, name);
}

static void note_go_copy(void *context, struct extent code, const char *caller)
{
	const struct search *search = context;
	struct inlining *inlining = search->inlining;

	if (extents_find(search->bodies, code.start).end)
		return;
	count_copy(inlining, caller);
	if (inlining->visit)
		inlining->visit(inlining->context, code, caller);
}

/* Go's own tables survive stripping. DWARF is then needed only for the parts in C. */
static void read_go_tables(struct search *search)
{
	const struct gopclntab *table = image_gopclntab(search->image);
	struct go_inline_search go = { is_wanted_in_go, note_go_copy, search };

	if (table)
		search->inlining->doubt =
			gopclntab_find_inlined(table, &go) ?: search->inlining->doubt;
}

void inlining_find(struct inlining *inlining, const struct image *image,
		   const struct spelling *spelling, const struct extents *bodies)
{
	const char *problem;
	struct search *search __free = xzalloc(sizeof(*search));

	search->inlining = inlining;
	search->image = image;
	search->spelling = spelling;
	search->bodies = bodies;
	read_go_tables(search);
	problem = open_dwarf(search, &search->file, image_fd(image_debuginfo(image) ?: image))
			  ?: read_file(search);
	inlining->doubt = problem ?: inlining->doubt;
	extents_free(&search->origins);
	dwarf_file_close(&search->file);
	dwarf_file_close(&search->dwz);
}
