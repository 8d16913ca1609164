/* SPDX-License-Identifier: GPL-2.0-only */
/* MiniDebugInfo: the ELF file of symbols that Fedora and others compress into .gnu_debugdata. */
#ifndef PERFGATE_ELF_MINIDEBUG_H
#define PERFGATE_ELF_MINIDEBUG_H

#include <libelf.h>

struct minidebug {
	char *bytes;
	Elf *elf;
};

/* Its elf stays NULL if @section is malformed or too large. */
void minidebug_read(struct minidebug *minidebug, Elf_Scn *section);
void minidebug_free(struct minidebug *minidebug);

#endif
