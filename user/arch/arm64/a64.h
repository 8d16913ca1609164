/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The few classes of A64 instruction that perfgate tells apart, for this folder alone.
 *
 * No library fits: Debian 12's Capstone knows nothing after Armv8.0, such as retaa, and libopcodes
 * is GPL-3.0. Each instruction is one 32-bit word, so a mask tells its class. The unit tests
 * compare the result with objdump's.
 */
#ifndef PERFGATE_ARCH_ARM64_A64_H
#define PERFGATE_ARCH_ARM64_A64_H

#include "arch/decode.h"

#define A64_SIZE 4
/* What an adrp counts in, whatever the size of the kernel's pages. */
#define A64_PAGE 4096

#define A64_FP 29
#define A64_LR 30
/* In some fields this number means the zero register instead. */
#define A64_SP 31

#define A64_NOP 0xd503201f
#define A64_RET 0xd65f03c0

static inline uint32_t a64(const struct instruction *insn)
{
	return insn->details[0];
}

static inline uint32_t a64_bits(uint32_t word, int lowest, int count)
{
	return word >> lowest & ((1U << count) - 1);
}

static inline int64_t a64_signed_bits(uint32_t word, int lowest, int count)
{
	int64_t sign = 1LL << (count - 1);

	return (a64_bits(word, lowest, count) ^ sign) - sign;
}

/* The register fields, by their names in Arm's manual. A load's or a store's Rt is where Rd is. */
static inline unsigned int a64_rd(uint32_t word)
{
	return a64_bits(word, 0, 5);
}

static inline unsigned int a64_rn(uint32_t word)
{
	return a64_bits(word, 5, 5);
}

static inline unsigned int a64_rt2(uint32_t word)
{
	return a64_bits(word, 10, 5);
}

static inline unsigned int a64_rm(uint32_t word)
{
	return a64_bits(word, 16, 5);
}

static inline bool a64_is_adr(uint32_t word)
{
	return (word & 0x9f000000) == 0x10000000;
}

static inline bool a64_is_adrp(uint32_t word)
{
	return (word & 0x9f000000) == 0x90000000;
}

/* A load or a prefetch from an address near the instruction itself. */
static inline bool a64_is_literal_load(uint32_t word)
{
	return (word & 0x3b000000) == 0x18000000;
}

/* Any load, store or atomic operation, but those of SVE and SME. */
static inline bool a64_is_load_or_store(uint32_t word)
{
	return (word & 0x0a000000) == 0x08000000;
}

/* br, blr and ret, with or without authentication. */
static inline bool a64_is_indirect(uint32_t word)
{
	return (word & 0xfe000000) == 0xd6000000;
}

static inline bool a64_is_hint(uint32_t word)
{
	return (word & 0xfffff01f) == A64_NOP;
}

static inline bool a64_is_bti(uint32_t word)
{
	return (word & 0xffffff3f) == 0xd503241f;
}

/* paciasp or pacibsp. */
static inline bool a64_signs_return(uint32_t word)
{
	return (word & 0xffffffbf) == 0xd503233f;
}

/* autiasp or autibsp. */
static inline bool a64_authenticates_return(uint32_t word)
{
	return (word & 0xffffffbf) == 0xd50323bf;
}

static inline bool a64_is_svc(uint32_t word)
{
	return (word & 0xffe0001f) == 0xd4000001;
}

/* mov Xd, Xm. A move to or from the stack pointer is an addition of 0. */
static inline bool a64_is_move(uint32_t word)
{
	return (word & 0xffe0ffe0) == 0xaa0003e0;
}

/* add or sub of two 64-bit registers, the second shifted or extended. */
static inline bool a64_adds_registers(uint32_t word)
{
	return (word & 0xbf000000) == 0x8b000000;
}

/* A load or a store of one register or two, at a constant offset from another. */
struct a64_access {
	bool loads;
	/* Its registers are floating-point or vector ones. */
	bool vector;
	unsigned int base, nr_registers, registers[2];
	/* Of each register, in bytes. */
	unsigned int size;
	/* From the base, as it was before, to the first register's place. */
	int64_t offset;
	/* What the instruction adds to the base. */
	int64_t writeback;
};

/* 0, which is a trap, if the file has nothing there. */
uint32_t a64_word_at(const struct image *image, uint64_t address);
/* As image_extent_at(), but empty if a damaged file claims more code than it has. */
struct extent a64_function_at(const struct image *image, uint64_t address);
enum flow a64_flow(uint32_t word);
/* Where a direct call or jump at @address goes, or 0. */
uint64_t a64_target(uint32_t word, uint64_t address);
/* What an adr, an adrp or a literal load at @address names, or 0. */
uint64_t a64_relative_address(uint32_t word, uint64_t address);
/* Is it Xd = Xn + *@amount, where either register may be the stack pointer? */
bool a64_adds_constant(uint32_t word, int64_t *amount);
bool a64_access(uint32_t word, struct a64_access *access);
/* A bit for each general register that it may write, and bit A64_SP for the stack pointer. */
uint32_t a64_written(uint32_t word);
/* What it adds to the stack pointer. False if that is not a constant. */
bool a64_stack_change(uint32_t word, int64_t *amount);
/* Does every kernel carry it out itself under a probe, with no single step? */
bool a64_is_simulated(uint32_t word);

static inline bool a64_writes(uint32_t word, unsigned int number)
{
	return a64_written(word) >> number & 1;
}

#endif
