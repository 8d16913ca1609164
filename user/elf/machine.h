/* SPDX-License-Identifier: GPL-2.0-only */
/* The numbers in ELF and DWARF that differ from one architecture to the next. */
#ifndef PERFGATE_ELF_MACHINE_H
#define PERFGATE_ELF_MACHINE_H

#include <stdint.h>

struct elf_machine {
	/* The file header's e_machine. */
	uint16_t id;
	/* What image_open() says of a file for any other. */
	const char *mismatch;
	/* The types of relocation that can put a function's address in a slot. */
	uint32_t reloc_absolute, reloc_glob_dat, reloc_jump_slot, reloc_irelative;
	/* The type that only adds the load address. */
	uint32_t reloc_relative;
	/* DWARF's numbers for the stack and frame pointers, and for the base of a realigned frame. */
	uint32_t dwarf_sp, dwarf_fp, dwarf_base;
	/* The registers below this number are the general ones. */
	uint32_t nr_dwarf_registers;
	/* How far above the stack pointer the canonical frame address is at a function's entry. */
	uint32_t entry_cfa_offset;
	/* The GNU property that lists a file's features, and those of its bits that concern probes. */
	uint32_t feature_property, shadow_stack_feature, branch_guard_feature;
};

/* The one that perfgate is built for. The architecture's folder under user/arch defines it. */
extern const struct elf_machine native_machine;

#endif
