/* SPDX-License-Identifier: GPL-2.0-only */
/* Unwind rules from DWARF's call frame information. libdw gives the same, several times slower. */
#ifndef PERFGATE_UNWIND_CFI_H
#define PERFGATE_UNWIND_CFI_H

#include "elf/extents.h"
#include "elf/frames.h"
#include "unwind/rules.h"

struct cfi_damage {
	/* The entries whose instructions are invalid, and where the first one's code begins. */
	size_t entries;
	uint64_t address;
	/* Unless it is NULL, this gets the functions whose data may be right only at calls. */
	struct extents *lagging;
};

/*
 * Add the rules of all that @reader yields. An entry with invalid instructions gets
 * RULE_UNSUPPORTED from there on, and is counted. Returns -1 if the entries cannot be told apart.
 * Stops early once @ranges has more than @limit.
 */
int cfi_add_rules(struct frame_reader *reader, struct rule_ranges *ranges, size_t limit,
		  struct cfi_damage *damage);

#endif
