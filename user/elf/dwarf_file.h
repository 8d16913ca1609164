/* SPDX-License-Identifier: GPL-2.0-only */
/* A file's DWARF, inflated only for as long as it is read. */
#ifndef PERFGATE_ELF_DWARF_FILE_H
#define PERFGATE_ELF_DWARF_FILE_H

#include <elfutils/libdw.h>

#include "util/list.h"

#define DWARF_TOO_MUCH "has too much debug information"
#define DWARF_MALFORMED "has malformed debug information"

struct dwarf_file {
	Elf *elf;
	Dwarf *dwarf;
	/* For the line of progress. */
	char *activity;
	/* The sections that libelf could not inflate itself. */
	struct strings inflated;
};

/*
 * Set elf, if the sections inflate to at most @room bytes. These return NULL, or a problem that
 * follows the file's name.
 */
const char *dwarf_file_open(struct dwarf_file *file, int fd, const char *name, uint64_t room);
/* Set dwarf. This is the slow step. */
const char *dwarf_file_load(struct dwarf_file *file);
void dwarf_file_close(struct dwarf_file *file);

#endif
