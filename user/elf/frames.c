// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <gelf.h>
#include <string.h>
#include <sys/param.h>

#include "elf/frames.h"

#define FORMAT_MASK 0x0f

/* How .eh_frame_hdr begins, with the encodings that every linker chooses. */
#define INDEX_MAGIC "\x01\x1b\x03\x3b"

struct frame_index {
	char magic[4];
	/* From this member to .eh_frame. */
	int32_t frames;
	uint32_t count;
	/* From the start of the index. */
	struct {
		int32_t code, entry;
	} __attribute__((packed)) items[];
} __attribute__((packed));

uint64_t read_leb128(const uint8_t **at, const uint8_t *end, bool is_signed)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; *at && *at < end && shift < 64;) {
		uint8_t byte = *(*at)++;

		value |= (uint64_t)(byte & 0x7f) << shift;
		shift += 7;
		if (!(byte & 0x80))
			return is_signed && (byte & 0x40) && shift < 64 ? value | ~0ULL << shift
									: value;
	}
	*at = NULL;
	return 0;
}

static size_t encoded_size(uint8_t encoding)
{
	switch (encoding & FORMAT_MASK & ~DW_EH_PE_signed) {
	case DW_EH_PE_udata4:
		return 4;
	case DW_EH_PE_absptr:
	case DW_EH_PE_udata8:
		return 8;
	default:
		return 0;
	}
}

static uint8_t address_encoding(const Dwarf_CIE *cie)
{
	size_t at = 0;

	if (cie->augmentation[0] != 'z')
		return DW_EH_PE_absptr;
	for (const char *key = cie->augmentation + 1; *key && at < cie->augmentation_data_size;
	     key++) {
		if (*key == 'R')
			return cie->augmentation_data[at];
		if (*key == 'P')
			at += encoded_size(cie->augmentation_data[at]);
		at += *key == 'P' || *key == 'L';
	}
	return DW_EH_PE_absptr;
}

static uint64_t read_encoded(const uint8_t *bytes, uint8_t encoding)
{
	uint64_t value = 0;

	memcpy(&value, bytes, encoded_size(encoding));
	return (encoding & FORMAT_MASK) == DW_EH_PE_sdata4 ? (uint64_t)(int32_t)value : value;
}

static int read_raw(const struct frame_reader *reader, Dwarf_Off offset, Dwarf_Off *next,
		    Dwarf_CFI_Entry *raw)
{
	static const unsigned char ident[EI_NIDENT] = {
		[EI_CLASS] = ELFCLASS64, [EI_DATA] = ELFDATA2LSB
	};

	return dwarf_next_cfi(ident, (Elf_Data *)&reader->data, !reader->is_debug_frame, offset,
			      next, raw);
}

int frame_reader_load_group(struct frame_reader *reader, Dwarf_Off offset)
{
	Dwarf_CFI_Entry raw;
	Dwarf_Off unused;

	if (reader->group.cie.augmentation && reader->group.offset == offset)
		return 0;
	if (offset >= reader->data.d_size || read_raw(reader, offset, &unused, &raw) ||
	    !dwarf_cfi_cie_p(&raw))
		return -1;
	reader->group = (struct frame_group){
		.cie = raw.cie,
		.offset = offset,
		.encoding = address_encoding(&raw.cie),
		.is_signal = strchr(raw.cie.augmentation, 'S'),
	};
	return 0;
}

static int read_entry(struct frame_reader *reader, const Dwarf_FDE *raw, struct frame_entry *entry)
{
	const uint8_t *at = raw->start;
	uint8_t encoding;
	uint64_t skipped;
	size_t size;

	if (frame_reader_load_group(reader, raw->CIE_pointer))
		return -1;
	encoding = reader->group.encoding;
	size = encoded_size(encoding);
	if (!size || raw->end - at < (ptrdiff_t)(2 * size) ||
	    (encoding & ~FORMAT_MASK & ~DW_EH_PE_pcrel))
		return -1;
	entry->start = read_encoded(at, encoding);
	if (encoding & DW_EH_PE_pcrel)
		entry->start += reader->address + (at - (const uint8_t *)reader->data.d_buf);
	entry->end = entry->start + read_encoded(at + size, encoding);
	at += 2 * size;
	skipped = reader->group.cie.augmentation[0] == 'z' ? read_leb128(&at, raw->end, false) : 0;
	if (!at || skipped > (uint64_t)(raw->end - at))
		return -1;
	entry->instructions = at + skipped;
	entry->instructions_end = raw->end;
	entry->group_offset = raw->CIE_pointer;
	return 1;
}

int frame_reader_next(struct frame_reader *reader, struct frame_entry *entry)
{
	int found = 0;

	while (!found && reader->offset + sizeof(uint32_t) <= reader->data.d_size) {
		Dwarf_Off next = reader->offset + sizeof(uint32_t);
		Dwarf_CFI_Entry raw;

		/* A length of 0 should end the section, but some objects bring one into its middle. */
		if (read_encoded((uint8_t *)reader->data.d_buf + reader->offset, DW_EH_PE_udata4)) {
			if (read_raw(reader, reader->offset, &next, &raw))
				return -1;
			found = dwarf_cfi_cie_p(&raw) ? 0 : read_entry(reader, &raw.fde, entry);
		}
		if (found >= 0)
			reader->offset = next;
	}
	return found;
}

/* The file's bytes from @address to the end of its segment. */
static Elf_Data loaded_at(Elf *elf, uint64_t address)
{
	size_t size = 0;
	char *bytes = elf_rawfile(elf, &size);
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		uint64_t into = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && into < segment.p_filesz &&
		    segment.p_offset <= size && segment.p_filesz <= size - segment.p_offset)
			return (Elf_Data){ .d_buf = bytes + segment.p_offset + into,
					   .d_size = segment.p_filesz - into };
	}
	return (Elf_Data){};
}

/* Nothing gives the size of .eh_frame then. It ends with the last entry that its index lists. */
static int open_by_index(struct frame_reader *reader, Elf *elf, uint64_t address)
{
	Elf_Data data = loaded_at(elf, address);
	const struct frame_index *index = data.d_buf;
	Dwarf_Off last = 0, end;
	Dwarf_CFI_Entry unused;

	if (data.d_size < sizeof(*index) ||
	    memcmp(index->magic, INDEX_MAGIC, sizeof(index->magic)) != 0 || !index->count)
		return 0;
	if (index->count > (data.d_size - sizeof(*index)) / sizeof(*index->items))
		return -1;
	reader->address = address + offsetof(struct frame_index, frames) + index->frames;
	reader->data = loaded_at(elf, reader->address);
	for (uint32_t i = 0; i < index->count; i++)
		last = MAX(last, address + index->items[i].entry - reader->address);
	if (last >= reader->data.d_size || read_raw(reader, last, &end, &unused))
		return -1;
	reader->data.d_size = end;
	return 1;
}

static int open_section(struct frame_reader *reader, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *data;

	/* libelf may be too old to know the compression. */
	if (header->sh_type == SHT_NOBITS || !header->sh_size ||
	    ((header->sh_flags & SHF_COMPRESSED) && elf_compress(section, 0, 0) < 0))
		return 0;
	data = elf_rawdata(section, NULL);
	if (!data || !data->d_buf)
		return -1;
	reader->data = *data;
	reader->address = header->sh_addr;
	return 1;
}

int frame_reader_open(struct frame_reader *reader, Elf *elf, bool is_debug_frame)
{
	const char *name = is_debug_frame ? ".debug_frame" : ".eh_frame";
	Elf_Scn *section = NULL;
	GElf_Phdr segment;
	GElf_Shdr header;
	size_t names = 0;

	*reader = (struct frame_reader){ .is_debug_frame = is_debug_frame };
	elf_getshdrstrndx(elf, &names);
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header))
		if (!strcmp(elf_strptr(elf, names, header.sh_name) ?: "", name))
			return open_section(reader, section, &header);
	/* Where there are sections, strip may have removed this one and left its segment. */
	for (int i = 0; !names && !is_debug_frame && gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_GNU_EH_FRAME)
			return open_by_index(reader, elf, segment.p_vaddr);
	return 0;
}
