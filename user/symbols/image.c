// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "symbols/image.h"

#define DWARF_RSP 7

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
	struct symbols functions;
};

static void read_symbol_table(struct image *image, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym entry;

	for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
		int type = GELF_ST_TYPE(entry.st_info);
		struct symbol function = {
			.name = elf_strptr(image->elf, header->sh_link, entry.st_name),
			.address = entry.st_value,
			.size = entry.st_size,
			.ifunc = type == STT_GNU_IFUNC,
		};

		if ((type == STT_FUNC || function.ifunc) && entry.st_shndx != SHN_UNDEF &&
		    function.name)
			list_add(&image->functions, function);
	}
}

static const char *load(struct image *image)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Ehdr file;

	if (image->fd < 0 || fstat(image->fd, &image->stat))
		return strerror(errno);
	if (!S_ISREG(image->stat.st_mode))
		return "it is not a regular file";
	elf_version(EV_CURRENT);
	image->elf = elf_begin(image->fd, ELF_C_READ_MMAP, NULL);
	if (!image->elf || !gelf_getehdr(image->elf, &file))
		return "it is not an ELF file";
	if (file.e_machine != EM_X86_64 || file.e_ident[EI_CLASS] != ELFCLASS64)
		return "it is not for x86-64";
	if (file.e_type != ET_EXEC && file.e_type != ET_DYN)
		return "it is neither a program nor a shared library";
	image->bytes = elf_rawfile(image->elf, &image->size);
	image->segments = elf64_getphdr(image->elf);
	if (!image->bytes || !image->segments || elf_getphdrnum(image->elf, &image->nr_segments) ||
	    file.e_phoff % sizeof(uint64_t) ||
	    file.e_shoff + (uint64_t)file.e_shnum * file.e_shentsize > image->size)
		return "it is truncated or malformed";
	/* Or a system-wide perf finds the file in the waiting command, at a false address. */
	madvise((void *)image->bytes, image->size, MADV_DONTFORK);
	while ((section = elf_nextscn(image->elf, section)))
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
			read_symbol_table(image, section, &header);
	image->cfi = dwarf_getcfi_elf(image->elf);
	return NULL;
}

struct image *image_open(const char *path, const char *name, const char **problem)
{
	struct image *image = xzalloc(sizeof(*image));

	image->name = xstrdup(name);
	/* Non-blocking, in case it is a fifo. */
	image->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	*problem = load(image);
	if (!*problem)
		return image;
	image_close(image);
	return NULL;
}

void image_close(struct image *image)
{
	if (image->cfi)
		dwarf_cfi_end(image->cfi);
	elf_end(image->elf);
	close_fd(&image->fd);
	free(image->functions.items);
	free(image->name);
	free(image);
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

bool image_is_go(const struct image *image)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(image->elf, &names))
		return false;
	while ((section = elf_nextscn(image->elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(image->elf, names, header.sh_name);

		if (name && (strstr(name, ".gopclntab") || !strcmp(name, ".go.buildinfo")))
			return true;
	}
	return false;
}

/* The length of @name without a symbol version, or the suffix of a compiler's clone. */
static size_t source_name_length(const char *name)
{
	static const char *const clones[] = { ".constprop.", ".isra.", ".part.", ".lto_priv.",
					      ".llvm." };
	size_t length = strcspn(name, "@");

	for (size_t i = 0; strchr(name, '.') && i < ARRAY_SIZE(clones); i++) {
		const char *suffix = strstr(name, clones[i]);

		if (suffix && (size_t)(suffix - name) < length)
			length = suffix - name;
	}
	return length;
}

static bool function_matches(const char *pattern, const char *name)
{
	size_t length = source_name_length(name);
	char *source __free = NULL;

	/* Reached by a jump from its function, never called. */
	if (strstr(name, ".cold"))
		return false;
	if (!fnmatch(pattern, name, 0))
		return true;
	if (!name[length])
		return false;
	source = xstrndup(name, length);
	return !fnmatch(pattern, source, 0);
}

static int compare_addresses(const void *a, const void *b)
{
	const struct symbol *first = a, *second = b;

	return (first->address > second->address) - (first->address < second->address);
}

void image_find_functions(const struct image *image, const char *pattern, struct symbols *found)
{
	struct symbols matches = {};

	for (size_t i = 0; i < image->functions.count; i++)
		if (function_matches(pattern, image->functions.items[i].name))
			list_add(&matches, image->functions.items[i]);
	if (!matches.count)
		return;
	qsort(matches.items, matches.count, sizeof(*matches.items), compare_addresses);
	for (size_t i = 0; i < matches.count; i++)
		if (!i || matches.items[i].address != matches.items[i - 1].address)
			list_add(found, matches.items[i]);
	free(matches.items);
}

void image_suggest_functions(const struct image *image, struct suggestion *suggestion)
{
	for (size_t i = 0; i < image->functions.count; i++)
		suggestion_offer(suggestion, image->functions.items[i].name);
}

bool image_has_cold_part(const struct image *image, const struct symbol *function)
{
	char *cold __free = xformat("%s.cold", function->name);

	for (size_t i = 0; i < image->functions.count; i++)
		if (text_after(image->functions.items[i].name, cold))
			return true;
	return false;
}

enum frame_state image_frame_at(const struct image *image, uint64_t address)
{
	Dwarf_Frame *frame __free = NULL;
	Dwarf_Op *rule;
	size_t length;

	if (!image->cfi || dwarf_cfi_addrframe(image->cfi, address, &frame) ||
	    dwarf_frame_cfa(frame, &rule, &length) || !length)
		return FRAME_UNKNOWN;
	if (length == 1 && rule->atom == DW_OP_bregx && rule->number == DWARF_RSP &&
	    rule->number2 == sizeof(uint64_t))
		return FRAME_EMPTY;
	return FRAME_IN_USE;
}
