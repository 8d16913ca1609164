// SPDX-License-Identifier: GPL-2.0-only
#include <gelf.h>
#include <string.h>

#include "arch/decode.h"
#include "symbols/usdt.h"

#define NT_STAPSDT 3
#define OWNER "stapsdt"

/* The provider's and the probe's names follow. */
struct note_addresses {
	uint64_t probe, base, semaphore;
};

static Elf_Scn *section_named(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	size_t names = 0;

	elf_getshdrstrndx(elf, &names);
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, header))
		if (!strcmp(elf_strptr(elf, names, header->sh_name) ?: "", name))
			return section;
	return NULL;
}

/* @base is where .stapsdt.base now is, or 0. Prelinking moves it with all else. */
static bool read_note(const struct image *image, const char *note, size_t size, uint64_t base,
		      struct usdt *usdt)
{
	struct note_addresses at;
	struct instruction insn;
	const char *end;
	uint64_t moved;

	if (size <= sizeof(at))
		return false;
	memcpy(&at, note, sizeof(at));
	moved = base && at.base ? base - at.base : 0;
	*usdt = (struct usdt){ .provider = note + sizeof(at), .address = at.probe + moved };
	end = memchr(usdt->provider, '\0', size - sizeof(at));
	if (!end || !memchr(end + 1, '\0', note + size - (end + 1)))
		return false;
	usdt->name = end + 1;
	if (at.semaphore &&
	    (at.semaphore % sizeof(uint16_t) ||
	     !image_bytes(image, at.semaphore + moved, sizeof(uint16_t), &usdt->semaphore_offset)))
		return false;
	return decode(image, usdt->address, UINT64_MAX, &insn) && decode_is_nop(&insn);
}

void usdts_find(const struct image *image, struct usdts *usdts)
{
	Elf *elf = image_elf(image);
	GElf_Shdr header;
	uint64_t base = section_named(elf, ".stapsdt.base", &header) ? header.sh_addr : 0;
	Elf_Data *data = elf_getdata(section_named(elf, ".note.stapsdt", &header), NULL);
	size_t at = 0, owner, body;
	struct usdt usdt;
	GElf_Nhdr note;

	while (data && data->d_buf && (at = gelf_getnote(data, at, &note, &owner, &body))) {
		const char *bytes = data->d_buf;

		if (note.n_type == NT_STAPSDT && note.n_namesz == sizeof(OWNER) &&
		    !memcmp(bytes + owner, OWNER, sizeof(OWNER)) &&
		    read_note(image, bytes + body, note.n_descsz, base, &usdt))
			list_add(usdts, usdt);
	}
}
