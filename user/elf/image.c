// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <errno.h>
#include <gelf.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "elf/file.h"
#include "elf/gopclntab.h"
#include "elf/image.h"
#include "elf/machine.h"
#include "elf/minidebug.h"
#include "util/progress.h"
#include "util/text.h"

#define MAX_VERSIONS 256
#define VERSION_MASK 0x7fff
#define PROGRESS_STEP 4096
#define WALK_STEP (2UL << 20)
#define WALK_OVERLAP 8

const char *const image_not_regular = "it is not a regular file";
const char *const image_not_elf = "it is not an ELF file";

struct image {
	char *name;
	int fd;
	struct stat stat;
	Elf *elf;
	const char *bytes;
	size_t size;
	const Elf64_Phdr *segments;
	size_t nr_segments;
	Dwarf_CFI *cfi;
	bool fixed, go;
	/* The low bits of the machine's feature_property. */
	uint8_t features;
	struct image *debuginfo;
	int dwz_fd;
	struct minidebug minidebug;
	struct symbols functions, labels;
	struct links links;
	struct gopclntab gopclntab;
	/* Functions and their parts. */
	struct extents extents;
	/* The sections that are executable, that are PLTs, and that may hold function pointers. */
	struct extents code, plts, pointers;
	/* The first byte of each stretch of data that is marked among the code. */
	struct extents data_starts;
};

/* The versions that a file defines, by their index, and each dynamic symbol's index. */
struct versions {
	const char *names[MAX_VERSIONS];
	Elf_Data *indexes;
};

static void read_versions(Elf *elf, struct versions *versions)
{
	Elf_Scn *section = NULL;
	GElf_Verdef definition;
	GElf_Verdaux name;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		bool defines = header.sh_type == SHT_GNU_verdef;
		Elf_Data *data = defines ? elf_getdata(section, NULL) : NULL;

		if (header.sh_type == SHT_GNU_versym)
			versions->indexes = elf_getdata(section, NULL);
		for (uint64_t at = 0; at < INT_MAX && gelf_getverdef(data, (int)at, &definition);
		     at += definition.vd_next ?: INT_MAX)
			if (definition.vd_ndx < MAX_VERSIONS && at + definition.vd_aux < INT_MAX &&
			    gelf_getverdaux(data, (int)(at + definition.vd_aux), &name))
				versions->names[definition.vd_ndx] =
					elf_strptr(elf, header.sh_link, name.vda_name);
	}
}

static bool is_code(const GElf_Sym *symbol, const char *name)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	/* clang gives no type to the parts that it splits from a function. */
	if (type == STT_NOTYPE)
		return symbol->st_size &&
		       (strstr(name, ".__part.") || strstr(name, ".cold") || strstr(name, ".eh"));
	return type == STT_FUNC || type == STT_GNU_IFUNC;
}

/* On Arm, $x and $d only mark where code and data begin. */
static bool is_mapping_symbol(const char *name)
{
	return name[0] == '$' && (name[1] == 'x' || name[1] == 'd') && (!name[2] || name[2] == '.');
}

static bool is_label(Elf *elf, const GElf_Sym *symbol, const char *name)
{
	GElf_Shdr section;

	return GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE && *name && !is_code(symbol, name) &&
	       gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) &&
	       (section.sh_flags & SHF_EXECINSTR) &&
	       symbol->st_value - section.sh_addr < section.sh_size;
}

static void read_symbol_table(struct image *image, Elf *elf, Elf_Scn *section,
			      const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	char *activity __free = xformat("reading the symbols of %s", basename(image->name));
	struct versions versions = {};
	GElf_Versym index;
	GElf_Sym entry;

	if (header->sh_type == SHT_DYNSYM)
		read_versions(elf, &versions);
	for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
		int type = GELF_ST_TYPE(entry.st_info);
		struct symbol function = {
			.name = elf_strptr(elf, header->sh_link, entry.st_name),
			.address = entry.st_value,
			.size = entry.st_size,
			.ifunc = type == STT_GNU_IFUNC,
			.weak = GELF_ST_BIND(entry.st_info) == STB_WEAK,
			.local = GELF_ST_BIND(entry.st_info) == STB_LOCAL,
		};

		if (i % PROGRESS_STEP == PROGRESS_STEP - 1)
			progress_show(activity, i, data->d_size / sizeof(entry));
		function.untyped = function.name && is_label(elf, &entry, function.name);
		if (function.untyped && !is_mapping_symbol(function.name))
			list_add(&image->labels, function);
		else if (function.untyped && function.name[1] == 'd')
			list_add(&image->data_starts,
				 (struct extent){ function.address, function.address + 1 });
		if (entry.st_shndx == SHN_UNDEF || !function.name ||
		    !is_code(&entry, function.name))
			continue;
		if (gelf_getversym(versions.indexes, i, &index) &&
		    (index & VERSION_MASK) < MAX_VERSIONS)
			function.version = versions.names[index & VERSION_MASK];
		list_add(&image->functions, function);
		list_add(&image->extents,
			 (struct extent){ function.address, function.address + entry.st_size });
	}
}

static uint8_t read_features(const Elf_Data *properties)
{
	const uint32_t header[] = { native_machine.feature_property, sizeof(uint32_t) };
	const uint8_t *found = NULL;

	if (properties && properties->d_buf && properties->d_size)
		found = memmem(properties->d_buf, properties->d_size - 1, header, sizeof(header));
	return found ? found[sizeof(header)] : 0;
}

static void read_section(struct image *image, Elf_Scn *section, const GElf_Shdr *header,
			 const char *name)
{
	struct extent extent = { header->sh_addr, header->sh_addr + header->sh_size };

	image->go |= strstr(name, ".gopclntab") || !strcmp(name, ".go.buildinfo");
	if (header->sh_type == SHT_SYMTAB || header->sh_type == SHT_DYNSYM) {
		read_symbol_table(image, image->elf, section, header);
	} else if (!(header->sh_flags & SHF_ALLOC) || header->sh_type == SHT_NOBITS) {
		return;
	} else if (header->sh_flags & SHF_EXECINSTR) {
		list_add(&image->code, extent);
		if (text_after(name, ".plt") || !strcmp(name, ".iplt"))
			list_add(&image->plts, extent);
	} else if (!strcmp(name, ".note.gnu.property")) {
		image->features = read_features(elf_rawdata(section, NULL));
	} else if (strcmp(name, ".eh_frame") != 0 &&
		   ((header->sh_flags & SHF_WRITE) || header->sh_type == SHT_RELA ||
		    image->fixed)) {
		list_add(&image->pointers, extent);
	}
}

/* Beside any symbols too, whose names for assembly functions end in ".abi0". */
static void read_go_functions(struct image *image)
{
	gopclntab_read(&image->gopclntab, image);
	for (size_t i = 0; i < image->gopclntab.nr_functions; i++) {
		struct go_function function = gopclntab_function(&image->gopclntab, i);

		list_add(&image->functions, (struct symbol){ .name = function.name,
							     .address = function.extent.start });
		list_add(&image->extents, function.extent);
	}
}

/* It holds the functions that the dynamic symbols lack. */
static void read_minidebug(struct image *image)
{
	Elf_Scn *section = file_section(image->elf, ".gnu_debugdata");
	GElf_Shdr header;

	if (!section)
		return;
	minidebug_read(&image->minidebug, section);
	section = file_section(image->minidebug.elf, ".symtab");
	if (section && gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
		read_symbol_table(image, image->minidebug.elf, section, &header);
}

static void read_sections(struct image *image)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names = 0;

	elf_getshdrstrndx(image->elf, &names);
	while ((section = elf_nextscn(image->elf, section)) && gelf_getshdr(section, &header))
		read_section(image, section, &header,
			     elf_strptr(image->elf, names, header.sh_name) ?: "");
	read_minidebug(image);
	extents_add_frames(&image->extents, image->elf);
	if (image->go)
		read_go_functions(image);
	extents_sort(&image->plts);
	extents_sort(&image->data_starts);
	/* Not every linker writes unwind tables for these. */
	for (size_t i = 0; i < image->plts.count; i++)
		list_add(&image->extents, image->plts.items[i]);
	extents_sort(&image->extents);
	extents_sort(&image->code);
	links_read(&image->links, image->elf);
	progress_end();
}

/* Shared, since the kernel plants anyone's breakpoints in a private mapping such as libelf's. */
static void map_bytes(struct image *image)
{
	void *of_libelf = elf_rawfile(image->elf, &image->size);
	void *ours = of_libelf ? mmap(NULL, image->size, PROT_READ, MAP_SHARED, image->fd, 0)
			       : MAP_FAILED;

	if (ours == MAP_FAILED)
		return;
	image->bytes = ours;
	/* Or a system-wide perf finds the file in the waiting command, at a false address. */
	madvise(of_libelf, image->size, MADV_DONTFORK);
	madvise(ours, image->size, MADV_DONTFORK);
}

void image_release_pages(const struct image *image)
{
	madvise(elf_rawfile(image->elf, NULL), image->size, MADV_DONTNEED);
	madvise((void *)image->bytes, image->size, MADV_DONTNEED);
}

static const char *load(struct image *image)
{
	GElf_Ehdr file;

	if (image->fd < 0 || fstat(image->fd, &image->stat))
		return errno == ENODEV ? image_not_regular : strerror(errno);
	elf_version(EV_CURRENT);
	image->elf = elf_begin(image->fd, ELF_C_READ_MMAP, NULL);
	if (!image->elf || !gelf_getehdr(image->elf, &file))
		return image_not_elf;
	if (file.e_machine != native_machine.id || file.e_ident[EI_CLASS] != ELFCLASS64)
		return native_machine.mismatch;
	if (file.e_type != ET_EXEC && file.e_type != ET_DYN)
		return "it is neither a program nor a shared library";
	map_bytes(image);
	image->segments = elf64_getphdr(image->elf);
	if (!image->bytes || !image->segments || elf_getphdrnum(image->elf, &image->nr_segments) ||
	    file.e_phoff % sizeof(uint64_t) ||
	    file.e_shoff + (uint64_t)file.e_shnum * file.e_shentsize > image->size)
		return "it is truncated or malformed";
	image->fixed = file.e_type == ET_EXEC;
	read_sections(image);
	image->cfi = dwarf_getcfi_elf(image->elf);
	image_release_pages(image);
	return NULL;
}

struct image *image_open(const char *path, const char *name, const char **problem)
{
	struct image *image = xzalloc(sizeof(*image));

	image->name = xstrdup(name);
	image->dwz_fd = -1;
	image->fd = file_open_regular(path);
	*problem = load(image);
	if (!*problem)
		return image;
	image_close(image);
	return NULL;
}

static void close_one(struct image *image)
{
	if (image->cfi)
		dwarf_cfi_end(image->cfi);
	if (image->bytes)
		munmap((void *)image->bytes, image->size);
	elf_end(image->elf);
	minidebug_free(&image->minidebug);
	close_fd(&image->fd);
	close_fd(&image->dwz_fd);
	free(image->functions.items);
	free(image->labels.items);
	links_free(&image->links);
	extents_free(&image->extents);
	extents_free(&image->code);
	extents_free(&image->plts);
	extents_free(&image->data_starts);
	extents_free(&image->pointers);
	free(image->name);
	free(image);
}

void image_close(struct image *image)
{
	if (image->debuginfo)
		close_one(image->debuginfo);
	close_one(image);
}

const void *image_contents(const struct image *image)
{
	return image->bytes;
}

Elf *image_elf(const struct image *image)
{
	return image->elf;
}

const struct image *image_debuginfo(const struct image *image)
{
	return image->debuginfo;
}

void image_adopt_debuginfo(struct image *image, struct image *debuginfo)
{
	image->debuginfo = debuginfo;
}

int image_dwz_fd(const struct image *image)
{
	return image->dwz_fd;
}

void image_adopt_dwz(struct image *image, int fd)
{
	close_fd(&image->dwz_fd);
	image->dwz_fd = fd;
}

const char *image_name(const struct image *image)
{
	return image->name;
}

int image_fd(const struct image *image)
{
	return image->fd;
}

bool image_same_file(const struct image *a, const struct image *b)
{
	return a->stat.st_dev == b->stat.st_dev && a->stat.st_ino == b->stat.st_ino;
}

const void *image_bytes(const struct image *image, uint64_t address, uint64_t size,
			uint64_t *offset)
{
	for (size_t i = 0; i < image->nr_segments; i++) {
		const Elf64_Phdr *segment = &image->segments[i];
		uint64_t into = address - segment->p_vaddr;

		if (segment->p_type != PT_LOAD || into >= segment->p_filesz)
			continue;
		if (size > segment->p_filesz - into || segment->p_offset > image->size ||
		    segment->p_filesz > image->size - segment->p_offset)
			return NULL;
		if (offset)
			*offset = segment->p_offset + into;
		return image->bytes + segment->p_offset + into;
	}
	return NULL;
}

bool image_page_is_shared(const struct image *image, uint64_t offset)
{
	uint64_t page = offset - offset % getpagesize();
	int mappings = 0;

	for (size_t i = 0; i < image->nr_segments; i++) {
		const Elf64_Phdr *segment = &image->segments[i];

		mappings += segment->p_type == PT_LOAD && (segment->p_flags & PF_W) &&
			    segment->p_offset < page + getpagesize() &&
			    segment->p_offset + segment->p_filesz > page;
	}
	return mappings > 1;
}

const Elf64_Phdr *image_segments(const struct image *image, size_t *count)
{
	*count = image->nr_segments;
	return image->segments;
}

const char *image_interpreter(const struct image *image)
{
	for (size_t i = 0; i < image->nr_segments; i++) {
		const Elf64_Phdr *segment = &image->segments[i];
		const char *path;

		if (segment->p_type != PT_INTERP)
			continue;
		path = image_bytes(image, segment->p_vaddr, segment->p_filesz, NULL);
		return path && memchr(path, '\0', segment->p_filesz) ? path : NULL;
	}
	return NULL;
}

bool image_lacks_code(const struct image *image)
{
	return image->functions.count && !image->code.count;
}

bool image_is_go(const struct image *image)
{
	return image->go;
}

bool image_is_go_at(const struct image *image, uint64_t address)
{
	const struct gopclntab *table = &image->gopclntab;

	/* Go's compiler writes no .eh_frame. */
	if (!image->go || image_frame_at(image, address) != FRAME_UNKNOWN)
		return false;
	return !table->nr_functions ||
	       (address >= gopclntab_function(table, 0).extent.start &&
		address < gopclntab_function(table, table->nr_functions - 1).extent.end);
}

const struct gopclntab *image_gopclntab(const struct image *image)
{
	return image->go ? &image->gopclntab : NULL;
}

const struct symbols *image_functions(const struct image *image)
{
	return &image->functions;
}

const struct symbols *image_labels(const struct image *image)
{
	return &image->labels;
}

void image_add_function(struct image *image, const struct symbol *function)
{
	list_add(&image->functions, *function);
}

void image_add_extents(struct image *image, const struct extents *extents)
{
	extents_add_all(&image->extents, extents);
	if (extents->count)
		extents_sort(&image->extents);
}

const struct links *image_links(const struct image *image)
{
	return &image->links;
}

bool image_allows_shadow_stack(const struct image *image)
{
	return image->features & native_machine.shadow_stack_feature;
}

bool image_guards_branches(const struct image *image)
{
	return image->features & native_machine.branch_guard_feature;
}

bool image_is_fixed(const struct image *image)
{
	return image->fixed;
}

struct extent image_extent_at(const struct image *image, uint64_t address)
{
	struct extent extent = extents_find(&image->extents, address);

	if (extent.end || !image->debuginfo)
		return extent;
	return extents_find(&image->debuginfo->extents, address);
}

uint64_t image_next_extent(const struct image *image, uint64_t address)
{
	uint64_t next = UINT64_MAX;

	for (; image; image = image->debuginfo)
		next = MIN(next, extents_next(&image->extents, address));
	return next;
}

bool image_data_begins_at(const struct image *image, uint64_t address)
{
	return extents_find(&image->data_starts, address).end ||
	       (image->debuginfo && extents_find(&image->debuginfo->data_starts, address).end);
}

bool image_in_plt(const struct image *image, uint64_t address)
{
	return extents_find(&image->plts, address).end;
}

const struct extents *image_plts(const struct image *image)
{
	return &image->plts;
}

/* Give up the pages after each piece, or a large file would all stay in our memory. */
static void walk(const struct image *image, const struct extents *regions, image_visitor visit,
		 void *context)
{
	for (size_t i = 0; i < regions->count; i++) {
		struct extent region = regions->items[i];

		for (uint64_t at = region.start; at < region.end; at += WALK_STEP) {
			uint64_t size = MIN(region.end - at, WALK_STEP + WALK_OVERLAP), offset;
			const uint8_t *bytes = image_bytes(image, at, size, &offset);

			if (!bytes)
				break;
			visit(context, bytes, at, size);
			if (size > WALK_STEP)
				madvise((void *)(image->bytes + offset - offset % getpagesize()),
					WALK_STEP, MADV_DONTNEED);
		}
	}
}

void image_walk_code(const struct image *image, image_visitor visit, void *context)
{
	walk(image, &image->code, visit, context);
}

void image_walk_data(const struct image *image, image_visitor visit, void *context)
{
	walk(image, &image->pointers, visit, context);
}

struct wanted_value {
	uint64_t value;
	/* Where pointers need relocations, they are aligned in those, if not in the data. */
	bool aligned;
	bool found;
};

static void find_value(void *context, const uint8_t *bytes, uint64_t address, size_t size)
{
	struct wanted_value *wanted = context;
	const uint8_t *at = bytes, *end = bytes + size;

	while (!wanted->found && (at = memmem(at, end - at, &wanted->value, sizeof(uint64_t)))) {
		wanted->found = !wanted->aligned || !((address + (at - bytes)) % sizeof(uint64_t));
		at++;
	}
}

bool image_data_holds(const struct image *image, uint64_t address)
{
	struct wanted_value wanted = { .value = address, .aligned = !image->fixed };

	image_walk_data(image, find_value, &wanted);
	return wanted.found;
}

enum frame_state image_frame_at(const struct image *image, uint64_t address)
{
	Dwarf_Frame *frame __free = NULL;
	Dwarf_Op *rule;
	size_t length;

	if (!image->cfi || dwarf_cfi_addrframe(image->cfi, address, &frame) ||
	    dwarf_frame_cfa(frame, &rule, &length) || !length)
		return FRAME_UNKNOWN;
	if (length == 1 && rule->atom == DW_OP_bregx && rule->number == native_machine.dwarf_sp &&
	    rule->number2 == native_machine.entry_cfa_offset)
		return FRAME_EMPTY;
	return FRAME_IN_USE;
}
