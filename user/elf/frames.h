/* SPDX-License-Identifier: GPL-2.0-only */
/* The entries of .eh_frame or .debug_frame, each of which describes one function or part of one. */
#ifndef PERFGATE_ELF_FRAMES_H
#define PERFGATE_ELF_FRAMES_H

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

/* What a group of entries has in common: DWARF's CIE. */
struct frame_group {
	Dwarf_CIE cie;
	Dwarf_Off offset;
	/* How its entries write their addresses, as a DW_EH_PE_* value. */
	uint8_t encoding;
	/* Its entries say that they are signal frames. */
	bool is_signal;
};

/* DWARF's FDE. */
struct frame_entry {
	uint64_t start, end;
	const uint8_t *instructions, *instructions_end;
	Dwarf_Off group_offset;
};

struct frame_reader {
	Elf_Data data;
	/* Where the section is loaded. */
	uint64_t address;
	bool is_debug_frame;
	/* Of the next entry, or of the one that is malformed. */
	Dwarf_Off offset;
	/* That of the last entry. */
	struct frame_group group;
};

/*
 * Begin at the first entry of @elf's .eh_frame or .debug_frame. Returns 1, or 0 if it has none, or
 * -1 if that lies outside the file.
 */
int frame_reader_open(struct frame_reader *reader, Elf *elf, bool is_debug_frame);
/* Returns 1, or 0 at the end, or -1 if the data is malformed. */
int frame_reader_next(struct frame_reader *reader, struct frame_entry *entry);
/* Make the group at @offset the reader's. Returns 0 or -1. */
int frame_reader_load_group(struct frame_reader *reader, Dwarf_Off offset);

/* Read one number of DWARF's variable length, and advance. Past @end, *@at becomes NULL. */
uint64_t read_leb128(const uint8_t **at, const uint8_t *end, bool is_signed);

#endif
