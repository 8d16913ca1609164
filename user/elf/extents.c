// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>
#include <sys/param.h>

#include "elf/extents.h"

#define FORMAT_MASK 0x0f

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

/* How the FDEs of @cie write their addresses. */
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

void extents_add_frames(struct extents *extents, Elf_Data *frames, uint64_t address)
{
	static const unsigned char ident[EI_NIDENT] = {
		[EI_CLASS] = ELFCLASS64, [EI_DATA] = ELFDATA2LSB
	};
	Dwarf_Off next, unused, known_cie = (Dwarf_Off)-1;
	uint8_t encoding = DW_EH_PE_omit;
	Dwarf_CFI_Entry entry, cie;

	for (Dwarf_Off at = 0; !dwarf_next_cfi(ident, frames, true, at, &next, &entry); at = next) {
		size_t size;
		uint64_t start;

		if (dwarf_cfi_cie_p(&entry))
			continue;
		if (entry.fde.CIE_pointer != known_cie) {
			known_cie = entry.fde.CIE_pointer;
			if (known_cie >= frames->d_size ||
			    dwarf_next_cfi(ident, frames, true, known_cie, &unused, &cie) ||
			    !dwarf_cfi_cie_p(&cie))
				return;
			encoding = address_encoding(&cie.cie);
		}
		size = encoded_size(encoding);
		if (!size || entry.fde.end - entry.fde.start < (ptrdiff_t)(2 * size))
			continue;
		start = read_encoded(entry.fde.start, encoding);
		if ((encoding & ~FORMAT_MASK) == DW_EH_PE_pcrel)
			start += address + (entry.fde.start - (const uint8_t *)frames->d_buf);
		list_add(extents,
			 (struct extent){ start,
					  start + read_encoded(entry.fde.start + size, encoding) });
	}
}

static int compare_starts(const void *a, const void *b)
{
	const struct extent *first = a, *second = b;

	return (first->start > second->start) - (first->start < second->start);
}

void extents_sort(struct extents *extents)
{
	size_t kept = 0;

	if (!extents->count)
		return;
	qsort(extents->items, extents->count, sizeof(*extents->items), compare_starts);
	for (size_t i = 0; i < extents->count; i++) {
		struct extent extent = extents->items[i];

		if (extent.end <= extent.start)
			continue;
		if (kept && extent.start < extents->items[kept - 1].end)
			extents->items[kept - 1].end =
				MAX(extents->items[kept - 1].end, extent.end);
		else
			extents->items[kept++] = extent;
	}
	extents->count = kept;
}

struct extent extents_find(const struct extents *extents, uint64_t address)
{
	size_t low = 0, high = extents->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (address < extents->items[middle].start)
			high = middle;
		else if (address >= extents->items[middle].end)
			low = middle + 1;
		else
			return extents->items[middle];
	}
	return (struct extent){};
}

void extents_free(struct extents *extents)
{
	free(extents->items);
	*extents = (struct extents){};
}
