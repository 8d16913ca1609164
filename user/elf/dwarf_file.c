// SPDX-License-Identifier: GPL-2.0-only
#include <gelf.h>
#include <string.h>
#include <zstd.h>

#include "elf/dwarf_file.h"
#include "util/progress.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

/* A block of 128 KiB takes at least 4 bytes. */
#define MAX_ZSTD_RATIO 32768
#define CANNOT_INFLATE "has compressed debug information that cannot be read"

/* libelf knows zstd from 0.189, and then only if it was built with it. */
static bool inflate_zstd(struct dwarf_file *file, Elf_Scn *section, size_t size)
{
	Elf_Data *data = elf_getdata(section, NULL), *raw = elf_rawdata(section, NULL);
	GElf_Shdr header;
	char *bytes;

	if (!data || !raw || raw->d_size < sizeof(Elf64_Chdr) || !gelf_getshdr(section, &header) ||
	    size / MAX_ZSTD_RATIO > raw->d_size)
		return false;
	bytes = xzalloc(size + 1);
	strings_take(&file->inflated, bytes);
	if (ZSTD_decompress(bytes, size, (char *)raw->d_buf + sizeof(Elf64_Chdr),
			    raw->d_size - sizeof(Elf64_Chdr)) != size)
		return false;
	data->d_buf = raw->d_buf = bytes;
	data->d_size = raw->d_size = size;
	data->d_type = raw->d_type = ELF_T_BYTE;
	header.sh_flags &= ~SHF_COMPRESSED;
	header.sh_size = size;
	return gelf_update_shdr(section, &header);
}

static uint64_t inflated_size(Elf *elf)
{
	Elf_Scn *section = NULL;
	uint64_t total = 0;
	GElf_Chdr header;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getchdr(section, &header) &&
		    __builtin_add_overflow(total, header.ch_size, &total))
			return UINT64_MAX;
	return total;
}

static const char *inflate_sections(struct dwarf_file *file, bool only_zstd)
{
	uint64_t done = 0, total = inflated_size(file->elf);
	Elf_Scn *section = NULL;
	GElf_Chdr header;

	while ((section = elf_nextscn(file->elf, section))) {
		if (!gelf_getchdr(section, &header) ||
		    (only_zstd && header.ch_type != ELFCOMPRESS_ZSTD))
			continue;
		progress_show(file->activity, done, total);
		if (elf_compress(section, 0, 0) < 0 &&
		    (header.ch_type != ELFCOMPRESS_ZSTD ||
		     !inflate_zstd(file, section, header.ch_size)))
			return CANNOT_INFLATE;
		done += header.ch_size;
	}
	return NULL;
}

const char *dwarf_file_open(struct dwarf_file *file, int fd, const char *name, uint64_t room)
{
	file->activity = xformat("reading the debug information of %s", basename(name));
	file->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (!file->elf)
		return "cannot be read";
	/* A look at the strings alone may spare the rest, which with zlib is worth waiting for. */
	return inflated_size(file->elf) > room ? DWARF_TOO_MUCH : inflate_sections(file, true);
}

const char *dwarf_file_load(struct dwarf_file *file)
{
	const char *problem = inflate_sections(file, false);

	if (problem)
		return problem;
	file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	return file->dwarf ? NULL : DWARF_MALFORMED;
}

void dwarf_file_close(struct dwarf_file *file)
{
	progress_end();
	dwarf_end(file->dwarf);
	elf_end(file->elf);
	strings_free(&file->inflated);
	free(file->activity);
}
