// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <string.h>

#include "elf/frames.h"

#define FORMAT_MASK 0x0f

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

	return dwarf_next_cfi(ident, reader->data, !reader->is_debug_frame, offset, next, raw);
}

int frame_reader_load_group(struct frame_reader *reader, Dwarf_Off offset)
{
	Dwarf_CFI_Entry raw;
	Dwarf_Off unused;

	if (reader->group.cie.augmentation && reader->group.offset == offset)
		return 0;
	if (offset >= reader->data->d_size || read_raw(reader, offset, &unused, &raw) ||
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
	if (!size || raw->end - at < (ptrdiff_t)(2 * size))
		return -1;
	entry->start = read_encoded(at, encoding);
	if ((encoding & ~FORMAT_MASK) == DW_EH_PE_pcrel)
		entry->start += reader->address + (at - (const uint8_t *)reader->data->d_buf);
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

	while (!found) {
		Dwarf_CFI_Entry raw;
		Dwarf_Off next;
		int result = read_raw(reader, reader->offset, &next, &raw);

		if (result)
			return result > 0 ? 0 : -1;
		found = dwarf_cfi_cie_p(&raw) ? 0 : read_entry(reader, &raw.fde, entry);
		if (found >= 0)
			reader->offset = next;
	}
	return found;
}
