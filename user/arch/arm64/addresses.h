/* SPDX-License-Identifier: GPL-2.0-only */
/* An address does not fit in one instruction, so these follow a register through several. */
#ifndef PERFGATE_ARCH_ARM64_ADDRESSES_H
#define PERFGATE_ARCH_ARM64_ADDRESSES_H

#include "arch/arm64/a64.h"

struct a64_address {
	/* 0 if it is not known. */
	uint64_t value;
	/* The code reads or writes the memory there, or steps through it. */
	bool is_accessed;
	/* The instruction that shows this. */
	uint64_t user;
};

/* What the adr or adrp at @address is for, from the instruction that next uses its register. */
struct a64_address a64_address_begun(const struct image *image, uint64_t address);

/* The last instruction before @address to write a register, if no jump or call follows it; or 0. */
uint64_t a64_writer(const struct image *image, uint64_t address, unsigned int number);

/* The address that a register must hold at @address, if the code just before computes it; or 0. */
uint64_t a64_address_in(const struct image *image, uint64_t address, unsigned int number);

/* May the code just before @address load a register through a pointer, other than the stack's? */
bool a64_may_hold_variable(const struct image *image, uint64_t address, unsigned int number);

/* The fixed place from which the jump or call at @address has loaded its target, or 0. */
uint64_t a64_slot_of_jump(const struct image *image, uint64_t address);

/* Does a direct jump in its function lead to an instruction after @first, up to @last? */
bool a64_has_label(const struct image *image, uint64_t first, uint64_t last);

#endif
