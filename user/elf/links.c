// SPDX-License-Identifier: GPL-2.0-only
#include <gelf.h>
#include <string.h>

#include "elf/links.h"
#include "elf/machine.h"

static void read_exports(struct links *links, Elf *elf, Elf_Data *symbols, size_t names)
{
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);
		struct link export = {
			.address = symbol.st_value,
			.name = elf_strptr(elf, names, symbol.st_name),
			.ifunc = type == STT_GNU_IFUNC,
		};

		if (export.name && symbol.st_shndx != SHN_UNDEF &&
		    (type == STT_FUNC || export.ifunc))
			list_add(&links->exports, export);
	}
}

static bool is_in_got(Elf *elf, uint64_t address)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names = 0;

	elf_getshdrstrndx(elf, &names);
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header))
		if (address - header.sh_addr < header.sh_size &&
		    strstr(elf_strptr(elf, names, header.sh_name) ?: "", ".got"))
			return true;
	return false;
}

static void read_slots(struct links *links, Elf *elf, Elf_Data *relocations, size_t table_index)
{
	Elf_Scn *table = elf_getscn(elf, table_index);
	Elf_Data *symbols = elf_getdata(table, NULL);
	GElf_Rela relocation;
	GElf_Shdr header;
	GElf_Sym symbol;

	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
		unsigned int type = GELF_R_TYPE(relocation.r_info);
		struct link slot = { .address = relocation.r_offset,
				     .in_data = type == native_machine.reloc_absolute };

		if (type == native_machine.reloc_irelative)
			slot.resolver = relocation.r_addend;
		else if ((type == native_machine.reloc_jump_slot ||
			  type == native_machine.reloc_glob_dat || slot.in_data) &&
			 gelf_getshdr(table, &header) &&
			 gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
			slot.name = elf_strptr(elf, header.sh_link, symbol.st_name);
		if (slot.resolver)
			slot.in_data = !is_in_got(elf, slot.address);
		if (slot.name || slot.resolver)
			list_add(&links->slots, slot);
	}
}

void links_read(struct links *links, Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		if (header.sh_type == SHT_DYNSYM)
			read_exports(links, elf, elf_getdata(section, NULL), header.sh_link);
		else if (header.sh_type == SHT_RELA && (header.sh_flags & SHF_ALLOC))
			read_slots(links, elf, elf_getdata(section, NULL), header.sh_link);
	}
}

const struct link *links_slot_at(const struct links *links, uint64_t address)
{
	for (size_t i = 0; i < links->slots.count; i++)
		if (links->slots.items[i].address == address && !links->slots.items[i].in_data)
			return &links->slots.items[i];
	return NULL;
}

void links_free(struct links *links)
{
	free(links->slots.items);
	free(links->exports.items);
}
