// SPDX-License-Identifier: GPL-2.0-only
/* The layouts are those of moduledata, pcHeader, _func and inlinedCall in Go's package runtime. */
#include <gelf.h>
#include <string.h>

#include "elf/gopclntab.h"
#include "elf/machine.h"

#define MALFORMED "has a malformed Go function table"
#define UNKNOWN_FORMAT "has no function table in a format of Go 1.18 to 1.26"

/* Words of moduledata. A slice takes three: its address, length and capacity. */
enum {
	MODULE_HEADER = 0,
	MODULE_NAMES = 1,
	MODULE_VALUES = 10,
	MODULE_FUNCTIONS = 13,
	MODULE_TEXT = 22,
	MODULE_WORDS = 41,
};

struct header {
	uint32_t magic;
	uint8_t zero[2], instruction_unit, pointer_size;
	uint64_t nr_functions;
};

/* The names follow the header, after some padding. */
#define MAX_HEADER_SIZE 256

/* The list of functions starts with one of these for each, and one more for the end of the last. */
struct index_entry {
	uint32_t start, record;
};

/* Bytes into a function's record. */
enum {
	RECORD_NAME = 4,
	RECORD_STACK_DEPTHS = 16,
	RECORD_NR_PCDATA = 28,
};

/* Its fixed part ends with this. Two arrays of offsets follow: pcdata, then funcdata. */
struct record_end {
	uint8_t id, flags, unused, nr_funcdata;
};

#define PCDATA_INLINED_CALLS 2
#define FUNCDATA_INLINE_TREE 3
#define NO_FUNCDATA UINT32_MAX

struct go_format {
	uint32_t magic;
	/* The word of moduledata that funcdata's offsets start from. */
	uint8_t module_funcdata;
	uint8_t record_size;
	/* A node of an inline tree, and where it has its name and then the place of its call. */
	uint8_t node_size, node_name;
};

static const struct go_format formats[] = {
	/* Go 1.18 and 1.19. */
	{ 0xfffffff0, .module_funcdata = 38, .record_size = 40, .node_size = 20, .node_name = 12 },
	{ 0xfffffff1, .module_funcdata = 40, .record_size = 44, .node_size = 16, .node_name = 4 },
};

static bool slice_read(struct go_slice slice, uint64_t offset, void *to, size_t size)
{
	if (offset > slice.size || size > slice.size - offset)
		return false;
	memcpy(to, slice.at + offset, size);
	return true;
}

static bool read_u32(struct go_slice slice, uint64_t offset, uint32_t *value)
{
	return slice_read(slice, offset, value, sizeof(*value));
}

static bool take_varint(struct go_slice *slice, uint32_t *value)
{
	*value = 0;
	for (int shift = 0; shift < 32 && slice->size; shift += 7) {
		uint8_t byte = *slice->at++;

		slice->size--;
		*value |= (uint32_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return true;
	}
	return false;
}

enum step {
	STEP_TAKEN,
	STEP_END,
	STEP_MALFORMED
};

/* Each step is a change of the value, with its sign in the lowest bit, and a length. */
static enum step take_step(struct go_values *values)
{
	uint32_t change, length;

	if (!values->unread.at)
		return STEP_END;
	if (!take_varint(&values->unread, &change))
		return STEP_MALFORMED;
	/* Only the first step may leave the value as it is, and its start is still unset. */
	if (!change && values->start)
		return STEP_END;
	if (!take_varint(&values->unread, &length) ||
	    (uint64_t)length * values->instruction_unit > values->limit - values->end)
		return STEP_MALFORMED;
	values->value =
		(int32_t)((uint32_t)values->value + (change & 1 ? ~(change >> 1) : change >> 1));
	values->start = values->end;
	values->end += (uint64_t)length * values->instruction_unit;
	return STEP_TAKEN;
}

bool go_values_next(struct go_values *values)
{
	return take_step(values) == STEP_TAKEN;
}

/* Offset 0 stands for an empty table. */
static bool open_values(const struct gopclntab *table, uint32_t offset, struct extent code,
			struct go_values *values)
{
	*values = (struct go_values){ .end = code.start,
				      .value = -1,
				      .limit = code.end,
				      .instruction_unit = table->instruction_unit };
	if (offset >= table->values.size)
		return false;
	if (offset)
		values->unread =
			(struct go_slice){ table->values.at + offset, table->values.size - offset };
	return true;
}

/* The slice is known to end with a zero. */
static const char *name_at(const struct gopclntab *table, uint32_t offset)
{
	return offset < table->names.size ? (const char *)table->names.at + offset : NULL;
}

static bool read_inline_fields(const struct gopclntab *table, uint64_t record, uint8_t nr_funcdata,
			       struct go_function *function)
{
	uint64_t arrays = record + table->format->record_size;
	uint32_t nr_pcdata, calls, tree;

	if (!read_u32(table->functions, record + RECORD_NR_PCDATA, &nr_pcdata))
		return false;
	if (nr_pcdata <= PCDATA_INLINED_CALLS || nr_funcdata <= FUNCDATA_INLINE_TREE)
		return true;
	if (!read_u32(table->functions, arrays + sizeof(calls) * PCDATA_INLINED_CALLS, &calls) ||
	    !read_u32(table->functions,
		      arrays + sizeof(tree) * ((uint64_t)nr_pcdata + FUNCDATA_INLINE_TREE), &tree))
		return false;
	function->inline_tree = table->funcdata + tree;
	return tree == NO_FUNCDATA ||
	       open_values(table, calls, function->extent, &function->inlined_calls);
}

/* The index counts the padding after a function, and any code that has no record. */
static bool trim_extent(struct go_function *function)
{
	struct go_values depths = function->stack_depths;
	enum step step;

	do
		step = take_step(&depths);
	while (step == STEP_TAKEN);
	if (depths.start)
		function->extent.end = depths.end;
	return step == STEP_END;
}

static bool read_function(const struct gopclntab *table, size_t index, struct go_function *function)
{
	struct index_entry entries[2];
	struct record_end end;
	uint32_t name, depths;
	uint64_t record;

	if (!slice_read(table->functions, index * sizeof(*entries), entries, sizeof(entries)))
		return false;
	record = entries[0].record;
	if (entries[0].start > entries[1].start ||
	    !read_u32(table->functions, record + RECORD_NAME, &name) ||
	    !read_u32(table->functions, record + RECORD_STACK_DEPTHS, &depths) ||
	    !slice_read(table->functions, record + table->format->record_size - sizeof(end), &end,
			sizeof(end)))
		return false;
	*function = (struct go_function){
		.name = name_at(table, name),
		.extent = { table->text + entries[0].start, table->text + entries[1].start },
		.flags = end.flags,
	};
	return function->name && image_bytes(table->image, table->text, entries[1].start, NULL) &&
	       open_values(table, depths, function->extent, &function->stack_depths) &&
	       read_inline_fields(table, record, end.nr_funcdata, function) &&
	       trim_extent(function);
}

struct go_function gopclntab_function(const struct gopclntab *table, size_t index)
{
	struct go_function function;

	/* The file can be overwritten while it is open. */
	return read_function(table, index, &function) ? function
						      : (struct go_function){ .name = "" };
}

static bool open_slice(const struct image *image, const uint64_t *words, struct go_slice *slice)
{
	*slice = (struct go_slice){ image_bytes(image, words[0], words[1], NULL), words[1] };
	return slice->at && slice->size;
}

static const char *read_module(struct gopclntab *table, const uint64_t *module,
			       const struct header *header)
{
	struct go_function function;

	table->text = module[MODULE_TEXT];
	table->funcdata = module[table->format->module_funcdata];
	table->instruction_unit = header->instruction_unit;
	if (!table->text || table->text > INT64_MAX || !header->nr_functions ||
	    !open_slice(table->image, &module[MODULE_NAMES], &table->names) ||
	    !open_slice(table->image, &module[MODULE_VALUES], &table->values) ||
	    !open_slice(table->image, &module[MODULE_FUNCTIONS], &table->functions) ||
	    table->names.at[table->names.size - 1])
		return MALFORMED;
	for (size_t i = 0; i < header->nr_functions; i++)
		if (!read_function(table, i, &function))
			return MALFORMED;
	table->nr_functions = header->nr_functions;
	return NULL;
}

/* If @words start as moduledata does, with pointers to a header and the names: that header's format. */
static const struct go_format *module_format(const struct image *image, const uint64_t *words,
					     struct header *header)
{
	const void *bytes;

	if (words[MODULE_NAMES] - words[MODULE_HEADER] - 1 >= MAX_HEADER_SIZE)
		return NULL;
	bytes = image_bytes(image, words[MODULE_HEADER], sizeof(*header), NULL);
	if (!bytes)
		return NULL;
	memcpy(header, bytes, sizeof(*header));
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (header->magic == formats[i].magic && header->pointer_size == sizeof(*words))
			return &formats[i];
	return NULL;
}

/* Some linkers leave a pointer zero in the file, and give its value only in a relocation. */
static void relocate(Elf *elf, uint64_t address, uint64_t *words, size_t count)
{
	Elf_Scn *section = NULL;
	GElf_Rela relocation;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		Elf_Data *data = header.sh_type == SHT_RELA ? elf_getdata(section, NULL) : NULL;

		for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
			uint64_t index = (relocation.r_offset - address) / sizeof(*words);

			if (index < count &&
			    GELF_R_TYPE(relocation.r_info) == native_machine.reloc_relative)
				words[index] = relocation.r_addend;
		}
	}
}

static void search_section(struct gopclntab *table, const GElf_Shdr *section)
{
	const void *bytes = image_bytes(table->image, section->sh_addr, section->sh_size, NULL);
	size_t count = section->sh_size / sizeof(uint64_t);
	uint64_t *words __free = NULL;
	struct header header;

	if (!bytes || count < MODULE_WORDS)
		return;
	words = memcpy(xzalloc(section->sh_size), bytes, section->sh_size);
	relocate(image_elf(table->image), section->sh_addr, words, count);
	for (size_t i = 0; i + MODULE_WORDS <= count && !table->format; i++) {
		table->format = module_format(table->image, &words[i], &header);
		if (table->format)
			table->problem = read_module(table, &words[i], &header);
	}
}

/*
 * An external linker may merge .gopclntab into another section, and the tables do not say where
 * the code starts. So begin as the runtime does, at moduledata, which has no symbol once stripped.
 */
void gopclntab_read(struct gopclntab *table, const struct image *image)
{
	Elf *elf = image_elf(image);
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names = 0;

	*table = (struct gopclntab){ .image = image, .problem = UNKNOWN_FORMAT };
	elf_getshdrstrndx(elf, &names);
	while (!table->format && (section = elf_nextscn(elf, section)) &&
	       gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(elf, names, header.sh_name) ?: "";

		if (!strcmp(name, ".go.module") || !strcmp(name, ".noptrdata"))
			search_section(table, &header);
	}
}

/* A run of a function's code that belongs to one node of its inline tree. */
struct inlined_run {
	struct extent code;
	int32_t node;
};

struct inlined_runs {
	struct inlined_run *items;
	size_t count;
};

static void inlined_runs_free(struct inlined_runs *runs)
{
	free(runs->items);
}

static int compare_address(const void *key, const void *element)
{
	const struct inlined_run *run = element;
	uint64_t address = *(const uint64_t *)key;

	return (address >= run->code.end) - (address < run->code.start);
}

/* Give the name of *@node, and move to the node that it was inlined into. NULL if malformed. */
static const char *climb(const struct gopclntab *table, const struct go_function *function,
			 const struct inlined_runs *runs, int32_t *node)
{
	struct {
		uint32_t name, call_offset;
	} fields;
	uint64_t address = function->inline_tree + (uint64_t)*node * table->format->node_size;
	const void *bytes =
		image_bytes(table->image, address + table->format->node_name, sizeof(fields), NULL);
	const struct inlined_run *call;

	if (!bytes)
		return NULL;
	memcpy(&fields, bytes, sizeof(fields));
	address = function->extent.start + fields.call_offset;
	call = bsearch(&address, runs->items, runs->count, sizeof(*call), compare_address);
	/* Parents come first in the tree, which rules out cycles. */
	if (!call || call->node >= *node || !fields.name || !name_at(table, fields.name) ||
	    table->names.at[fields.name - 1])
		return NULL;
	*node = call->node;
	return name_at(table, fields.name);
}

static bool search_function(const struct gopclntab *table, const struct go_function *function,
			    const bool *wanted, const struct go_inline_search *search)
{
	struct inlined_runs runs __cleanup(inlined_runs_free) = {};
	struct extents copies __cleanup(extents_free) = {};
	struct go_values calls = function->inlined_calls;
	enum step step;

	while ((step = take_step(&calls)) == STEP_TAKEN)
		list_add(&runs, (struct inlined_run){ { calls.start, calls.end }, calls.value });
	for (size_t i = 0; i < runs.count; i++) {
		struct extent code = runs.items[i].code;
		bool inside = false;

		for (int32_t node = runs.items[i].node; node >= 0 && !inside;) {
			const char *name = climb(table, function, &runs, &node);

			if (!name)
				return false;
			inside = wanted[name - name_at(table, 0)];
		}
		if (inside && copies.count && copies.items[copies.count - 1].end == code.start)
			copies.items[copies.count - 1].end = code.end;
		else if (inside && code.start < code.end)
			list_add(&copies, code);
	}
	for (size_t i = 0; i < copies.count; i++)
		search->found(search->context, copies.items[i], function->name);
	return step == STEP_END;
}

const char *gopclntab_find_inlined(const struct gopclntab *table,
				   const struct go_inline_search *search)
{
	/* By the name's offset, so that each name is compared only once. */
	bool *wanted __free = NULL;
	bool any = false;

	if (table->problem)
		return table->problem;
	wanted = xzalloc(table->names.size);
	for (uint64_t at = 0; at < table->names.size && at <= UINT32_MAX;
	     at += strlen(name_at(table, at)) + 1) {
		wanted[at] = search->wants(search->context, name_at(table, at));
		any |= wanted[at];
	}
	for (size_t i = 0; any && i < table->nr_functions; i++) {
		struct go_function function = gopclntab_function(table, i);

		if (!search_function(table, &function, wanted, search))
			return "has a Go table of inlined calls that is malformed, or newer than Go 1.26";
	}
	return NULL;
}
