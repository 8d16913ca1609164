/* SPDX-License-Identifier: GPL-2.0-only */
/* What the dynamic loader will put in a file's slots, and which functions the file offers it. */
#ifndef PERFGATE_ELF_LINKS_H
#define PERFGATE_ELF_LINKS_H

#include <libelf.h>
#include <stdint.h>

#include "util/list.h"

struct link {
	/* Of the slot, or of the exported function. */
	uint64_t address;
	/* NULL for a slot that @resolver fills. */
	const char *name;
	uint64_t resolver;
	/* An export whose address is that of its resolver. */
	bool ifunc;
	/* A slot in ordinary data, which the program may copy or overwrite. */
	bool in_data;
};

struct link_list {
	struct link *items;
	size_t count;
};

struct links {
	struct link_list slots, exports;
};

void links_read(struct links *links, Elf *elf);
/* The slot at @address that only the loader writes, or NULL. */
const struct link *links_slot_at(const struct links *links, uint64_t address);
void links_free(struct links *links);

#endif
