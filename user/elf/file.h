/* SPDX-License-Identifier: GPL-2.0-only */
/* What serves any ELF file, be it a program or only DWARF. */
#ifndef PERFGATE_ELF_FILE_H
#define PERFGATE_ELF_FILE_H

#include <gelf.h>

/* Open @path for reading. Returns -1 with errno set, to ENODEV if it is not a regular file. */
int file_open_regular(const char *path);

/* The first of that name, or NULL. */
Elf_Scn *file_section(Elf *elf, const char *name);

#endif
