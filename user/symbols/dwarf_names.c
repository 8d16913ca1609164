// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <dwarf.h>
#include <gelf.h>
#include <string.h>

#include "symbols/dwarf_names.h"
#include "util/memory.h"

/* Malformed references may form a loop. */
#define MAX_REFERENCES 8
#define MAX_SCOPES 32
/* gcc writes a shorter name in .debug_info itself, as it takes no more room than an offset. */
#define MIN_SHARED_STRING 4

static Elf_Scn *section_named(Elf *elf, const char *name)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names = 0;

	elf_getshdrstrndx(elf, &names);
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header))
		if (!strcmp(elf_strptr(elf, names, header.sh_name) ?: "", name))
			return section;
	return NULL;
}

/* A linker may store one string as the end of another, so only a word's end can be checked. */
static bool may_hold(Elf_Scn *section, const char *word, bool must_end)
{
	const char *at, *end;
	GElf_Chdr compression;
	Elf_Data *data;

	if (gelf_getchdr(section, &compression) && elf_compress(section, 0, 0) < 0)
		return true;
	data = elf_getdata(section, NULL);
	if (!data || !data->d_buf)
		return false;
	end = (const char *)data->d_buf + data->d_size;
	for (at = data->d_buf; (at = memmem(at, end - at, word, strlen(word))); at++) {
		const char *after = at + strlen(word);

		if (!must_end || after == end || (!isalnum((unsigned char)*after) && *after != '_'))
			return true;
	}
	return false;
}

/* Many files have a "write", and few the namespace of llvm::raw_ostream::write. */
static bool may_hold_scope(Elf_Scn *strings, const struct spelling *spelling)
{
	size_t length = strcspn(spelling->name, ":<([*?\\{");
	char *scope __free = xstrndup(spelling->name, length);

	return length < MIN_SHARED_STRING || !text_after(spelling->name + length, "::") ||
	       may_hold(strings, scope, false);
}

bool dwarf_names_may_match(Elf *elf, const struct spelling *spelling)
{
	Elf_Scn *entries = section_named(elf, ".debug_info");
	Elf_Scn *strings = section_named(elf, ".debug_str");
	const char *clue = spelling->clue;

	if (!entries)
		return section_named(elf, ".zdebug_info");
	/* With dwz and with split DWARF, names are in other files too. */
	if (section_named(elf, ".gnu_debugaltlink") || (strings && may_hold(strings, ".dwo", true)))
		return true;
	if (strings && !may_hold_scope(strings, spelling))
		return false;
	if (!*clue || (strings && may_hold(strings, clue, !spelling->glob)))
		return true;
	return (!strings || strlen(clue) < MIN_SHARED_STRING) &&
	       may_hold(entries, clue, !spelling->glob);
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

const char *dwarf_names_plain(Dwarf_Die *function)
{
	return text_of(function, DW_AT_name);
}

static Dwarf_Die follow(Dwarf_Die die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Die next;

	for (int i = 0;
	     i < MAX_REFERENCES && dwarf_formref_die(dwarf_attr(&die, name, &attribute), &next);
	     i++)
		die = next;
	return die;
}

Dwarf_Die dwarf_names_origin(Dwarf_Die *function)
{
	return follow(*function, DW_AT_abstract_origin);
}

/* Step from @scope to its child that is or holds @die. DWARF has no links to parents. */
static bool descend_towards(Dwarf_Die *scope, const Dwarf_Die *die)
{
	Dwarf_Die next;

	if (dwarf_child(scope, scope))
		return false;
	while (!dwarf_siblingof(scope, &next) && next.addr <= die->addr)
		*scope = next;
	return true;
}

/* With its namespaces and classes; to be freed. */
static char *qualified_name(Dwarf_Die *function)
{
	Dwarf_Die declaration = follow(dwarf_names_origin(function), DW_AT_specification), scope;
	char *name = xstrdup("");

	if (!dwarf_diecu(&declaration, &scope, NULL, NULL))
		return name;
	for (int i = 0; i < MAX_SCOPES && scope.addr != declaration.addr &&
			descend_towards(&scope, &declaration);
	     i++) {
		const char *own = dwarf_names_plain(&scope);
		int tag = dwarf_tag(&scope);
		char *outer __free = name;

		if (!own && tag == DW_TAG_namespace)
			own = "(anonymous namespace)";
		name = tag == DW_TAG_lexical_block
			       ? xstrdup(outer)
			       : xformat("%s%s%s", outer, *outer ? "::" : "", own ?: "{unnamed}");
	}
	return name;
}

static bool is_cxx(int language)
{
	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

static bool is_fortran(int language)
{
	return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
	       language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
	       language == DW_LANG_Fortran08;
}

bool dwarf_names_match(Dwarf_Die *function, int language, const struct spelling *spelling)
{
	const char *symbol =
		text_of(function, DW_AT_linkage_name) ?: text_of(function, DW_AT_MIPS_linkage_name);
	const char *name = symbol ?: dwarf_names_plain(function);
	char *qualified __free = NULL;

	if (!name)
		return false;
	if (is_fortran(language) && !strcasecmp(dwarf_names_plain(function) ?: "", spelling->name))
		return true;
	/* Only DWARF tells the body of an async fn from a closure. */
	if (symbol && text_after(dwarf_names_plain(function) ?: "", "{async_fn#") &&
	    spelling_encloses(spelling, symbol, false))
		return true;
	if (symbol || !is_cxx(language))
		return spelling_matches(spelling, name);
	/* gcc gives no linkage name to a C++ function that no other file can call. */
	if (!spelling->glob && !strstr(name, spelling->clue))
		return false;
	qualified = qualified_name(function);
	return spelling_matches_demangled(spelling, qualified);
}
