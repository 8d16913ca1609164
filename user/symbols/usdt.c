// SPDX-License-Identifier: GPL-2.0-only
#include <gelf.h>
#include <string.h>

#include "arch/arguments.h"
#include "arch/decode.h"
#include "elf/file.h"
#include "symbols/usdt.h"

#define NT_STAPSDT 3
#define OWNER "stapsdt"

/* The provider's and the probe's names follow, and then its arguments. */
struct note_addresses {
	uint64_t probe, base, semaphore;
};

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
	end = usdt->name + strlen(usdt->name);
	usdt->arguments = memchr(end + 1, '\0', note + size - (end + 1)) ? end + 1 : "";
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
	uint64_t base =
		gelf_getshdr(file_section(elf, ".stapsdt.base"), &header) ? header.sh_addr : 0;
	Elf_Data *data = elf_getdata(file_section(elf, ".note.stapsdt"), NULL);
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

/* 0 unless the file defines one variable of this name, and no more. */
static uint64_t variable_address(const struct image *image, const char *name)
{
	Elf *elf = image_elf(image);
	Elf_Scn *section = NULL;
	uint64_t address = 0;
	GElf_Shdr header;
	GElf_Sym symbol;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		Elf_Data *data = header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM
					 ? elf_getdata(section, NULL)
					 : NULL;

		for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
			if (GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || !symbol.st_shndx ||
			    strcmp(elf_strptr(elf, header.sh_link, symbol.st_name) ?: "", name) !=
				    0)
				continue;
			if (address && address != symbol.st_value)
				return 0;
			address = symbol.st_value;
		}
	}
	return address;
}

/*
 * @text is SIZE@OPERAND, with a negative size if it is signed. libbpf parses these too, but only
 * inside a call that attaches its own uprobe events, which do not follow a fork.
 */
static struct formula read_argument(const struct image *image, const struct usdt *usdt,
				    const char *text)
{
	struct usdt_operand operand;
	struct formula *formula = &operand.formula;
	char *end;
	long size = strtol(text, &end, 10);
	uint16_t bytes = size >= -8 && size <= 8 ? labs(size) : 0;

	if (*end != '@' || __builtin_popcount(bytes) != 1 ||
	    !arch_parse_usdt_operand(end + 1, &operand))
		return (struct formula){};
	if (*operand.symbol) {
		uint64_t address = variable_address(image, operand.symbol);

		if (!address && image_debuginfo(image))
			address = variable_address(image_debuginfo(image), operand.symbol);
		if (!address)
			return (struct formula){};
		formula->start += address - usdt->address;
	}
	if (operand.in_memory)
		formula->steps[formula->nr_steps++] = (struct step){ STEP_LOAD, bytes, 0 };
	formula->steps[formula->nr_steps++] =
		(struct step){ size < 0 ? STEP_SIGN_EXTEND : STEP_ZERO_EXTEND, bytes, 0 };
	return *formula;
}

/* Arguments are parted by spaces, but some assemblers put those within brackets too. */
static size_t argument_length(const char *text)
{
	size_t length = strcspn(text, " [");

	if (text[length] == '[')
		length += strcspn(text + length, "]");
	return length + strcspn(text + length, " ");
}

size_t usdt_read_arguments(const struct image *image, const struct usdt *usdt,
			   struct formula formulas[MAX_USDT_ARGUMENTS])
{
	const char *rest = usdt->arguments;
	size_t count = 0;

	for (; *(rest += strspn(rest, " ")) && count < MAX_USDT_ARGUMENTS;
	     rest += argument_length(rest)) {
		char *text __free = xformat("%.*s", (int)argument_length(rest), rest);

		formulas[count++] = read_argument(image, usdt, text);
	}
	return count;
}
