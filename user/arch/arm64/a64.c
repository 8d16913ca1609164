// SPDX-License-Identifier: GPL-2.0-only
/* The masks follow the "A64 instruction set encoding" chapter of Arm's architecture manual. */
#include <string.h>

#include "arch/arm64/a64.h"

static bool bit(uint32_t word, int number)
{
	return word >> number & 1;
}

uint32_t a64_word_at(const struct image *image, uint64_t address)
{
	const void *bytes = image_bytes(image, address, A64_SIZE, NULL);
	uint32_t word = 0;

	if (bytes)
		memcpy(&word, bytes, sizeof(word));
	return word;
}

struct extent a64_function_at(const struct image *image, uint64_t address)
{
	struct extent function = image_extent_at(image, address);

	return image_bytes(image, function.start, function.end - function.start, NULL)
		       ? function
		       : (struct extent){};
}

/* b or bl. */
static bool is_far_branch(uint32_t word)
{
	return (word & 0x7c000000) == 0x14000000;
}

/* b.cond, bc.cond, cbz or cbnz. */
static bool is_near_branch(uint32_t word)
{
	return (word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000;
}

/* tbz or tbnz. */
static bool is_bit_branch(uint32_t word)
{
	return (word & 0x7e000000) == 0x36000000;
}

/* Armv9.6's cbgt and its kin. */
static bool is_comparing_branch(uint32_t word)
{
	return (word & 0x7e000000) == 0x74000000;
}

enum flow a64_flow(uint32_t word)
{
	static const enum flow indirect[] = { FLOW_JUMP, FLOW_CALL, FLOW_RETURN };

	if (is_far_branch(word))
		return bit(word, 31) ? FLOW_CALL : FLOW_JUMP;
	if (is_near_branch(word) || is_bit_branch(word) || is_comparing_branch(word))
		return FLOW_BRANCH;
	if (a64_is_indirect(word))
		return a64_bits(word, 21, 3) < 3 ? indirect[a64_bits(word, 21, 3)] : FLOW_STOP;
	/* retaasppc and retabsppc. */
	if ((word & 0xffc0001f) == 0x5500001f)
		return FLOW_RETURN;
	/* udf; and brk, hlt and the calls of a hypervisor. */
	if (!(word >> 16) || ((word & 0xff000000) == 0xd4000000 && !a64_is_svc(word)))
		return FLOW_STOP;
	return FLOW_ON;
}

uint64_t a64_target(uint32_t word, uint64_t address)
{
	if (is_far_branch(word))
		return address + a64_signed_bits(word, 0, 26) * A64_SIZE;
	if (is_near_branch(word))
		return address + a64_signed_bits(word, 5, 19) * A64_SIZE;
	if (is_bit_branch(word))
		return address + a64_signed_bits(word, 5, 14) * A64_SIZE;
	return is_comparing_branch(word) ? address + a64_signed_bits(word, 5, 9) * A64_SIZE : 0;
}

uint64_t a64_relative_address(uint32_t word, uint64_t address)
{
	int64_t words = a64_signed_bits(word, 5, 19), distance = words * 4 + a64_bits(word, 29, 2);

	if (a64_is_adr(word))
		return address + distance;
	if (a64_is_adrp(word))
		return address - address % A64_PAGE + distance * A64_PAGE;
	return a64_is_literal_load(word) ? address + words * A64_SIZE : 0;
}

bool a64_adds_constant(uint32_t word, int64_t *amount)
{
	if ((word & 0xbf800000) != 0x91000000)
		return false;
	*amount = (int64_t)a64_bits(word, 10, 12) << (bit(word, 22) ? 12 : 0);
	if (bit(word, 30))
		*amount = -*amount;
	return true;
}

static bool is_pair(uint32_t word)
{
	return (word & 0x3a000000) == 0x28000000;
}

static bool is_single(uint32_t word)
{
	return (word & 0x3a000000) == 0x38000000;
}

/* Both classes give their way of indexing in two bits: 1 is after the access, and 3 before it. */
static void set_offset(struct a64_access *access, int64_t offset, unsigned int indexing)
{
	access->offset = indexing == 1 ? 0 : offset;
	access->writeback = indexing & 1 ? offset : 0;
}

static void read_pair(uint32_t word, struct a64_access *access)
{
	unsigned int width = a64_bits(word, 30, 2);

	access->loads = bit(word, 22);
	access->nr_registers = 2;
	access->size = access->vector ? 4 << width : width < 2 ? 4 : 8;
	/* stgp counts in granules of 16 bytes. */
	if (!access->vector && !access->loads && width == 1)
		access->size = 16;
	set_offset(access, a64_signed_bits(word, 15, 7) * access->size, a64_bits(word, 23, 2));
}

static bool is_prefetch(uint32_t word)
{
	return (word & 0xfec00000) == 0xf8800000;
}

static void read_single(uint32_t word, struct a64_access *access)
{
	access->loads = bit(word, 22) || (!access->vector && bit(word, 23));
	access->nr_registers = !is_prefetch(word);
	access->size = access->vector && bit(word, 23) ? 16 : 1 << a64_bits(word, 30, 2);
	if (bit(word, 24))
		access->offset = (int64_t)a64_bits(word, 10, 12) * access->size;
	else
		set_offset(access, a64_signed_bits(word, 12, 9), a64_bits(word, 10, 2));
}

bool a64_access(uint32_t word, struct a64_access *access)
{
	*access = (struct a64_access){ .vector = bit(word, 26),
				       .base = a64_rn(word),
				       .registers = { a64_rd(word), a64_rt2(word) } };
	if (is_pair(word))
		read_pair(word, access);
	else if (is_single(word) && (bit(word, 24) || !bit(word, 21)))
		read_single(word, access);
	else
		return false;
	return true;
}

/* For a field in which 31 is the stack pointer. */
static uint32_t or_sp(unsigned int number)
{
	return 1U << number;
}

/* For one in which it is the zero register. */
static uint32_t or_zero(unsigned int number)
{
	return or_sp(number) & ~or_sp(A64_SP);
}

/* The exclusive and ordered loads and stores, and cas. */
static uint32_t written_by_exclusive(uint32_t word)
{
	bool ordered = bit(word, 23), loads = bit(word, 22), two = bit(word, 21);

	if (two && ordered)
		return or_zero(a64_rm(word));
	if (two && !bit(word, 31))
		return or_zero(a64_rm(word)) | or_zero(a64_rm(word) | 1);
	if (loads)
		return or_zero(a64_rd(word)) | (two ? or_zero(a64_rt2(word)) : 0);
	return ordered ? 0 : or_zero(a64_rm(word));
}

static uint32_t written_by_memory_access(uint32_t word)
{
	uint32_t loaded = bit(word, 26) ? 0 : or_zero(a64_rd(word)), base = or_sp(a64_rn(word));
	struct a64_access access;

	if (a64_access(word, &access)) {
		if (access.nr_registers == 2 && !access.vector)
			loaded |= or_zero(access.registers[1]);
		return (access.loads && access.nr_registers ? loaded : 0) |
		       (access.writeback ? base : 0);
	}
	if (a64_is_literal_load(word))
		return a64_bits(word, 30, 2) == 3 ? 0 : loaded;
	/* With a register for its offset. */
	if (is_single(word) && a64_bits(word, 10, 2) == 2)
		return a64_bits(word, 22, 2) && !is_prefetch(word) ? loaded : 0;
	/* An atomic operation, or ldraa. */
	if (is_single(word))
		return loaded | (a64_bits(word, 10, 2) == 3 ? base : 0);
	if ((word & 0x3f000000) == 0x08000000)
		return written_by_exclusive(word);
	/* ld1, st1 and their kin. */
	if ((word & 0xbe000000) == 0x0c000000)
		return bit(word, 23) ? base : 0;
	/* Memory tags. */
	if ((word & 0xff200000) == 0xd9200000)
		return bit(word, 10) ? base : bit(word, 11) || !bit(word, 22) ? 0 : loaded;
	/* ldapur and stlur. */
	if ((word & 0x3f200c00) == 0x19000000)
		return a64_bits(word, 22, 2) ? loaded : 0;
	/* Copying and setting memory, and whatever is newer. */
	return or_zero(a64_rd(word)) | or_zero(a64_rn(word)) | or_zero(a64_rm(word));
}

static uint32_t written_by_branch_or_system(uint32_t word)
{
	if (a64_flow(word) == FLOW_CALL)
		return or_zero(A64_LR);
	if (a64_is_svc(word))
		return or_zero(0);
	/* The hints that sign, authenticate or strip x30; and those for x17. */
	if ((word & 0xffffff1f) == 0xd503231f || word == 0xd50320ff)
		return or_zero(A64_LR);
	if ((word & 0xffffff3f) == 0xd503211f)
		return or_zero(17);
	/* mrs and sysl. */
	return (word & 0xffe00000) == 0xd5200000 ? or_zero(a64_rd(word)) : 0;
}

static uint32_t written_with_constant(uint32_t word)
{
	bool adds = (word & 0x3f800000) == 0x11000000 || (word & 0xbfc00000) == 0x91800000;
	bool masks = (word & 0x1f800000) == 0x12000000 && a64_bits(word, 29, 2) != 3;

	return adds || masks ? or_sp(a64_rd(word)) : or_zero(a64_rd(word));
}

static uint32_t written_with_registers(uint32_t word)
{
	/* An addition with an extended register, and irg. */
	if ((word & 0x3fe00000) == 0x0b200000 || (word & 0xffe0fc00) == 0x9ac01000)
		return or_sp(a64_rd(word));
	/* ccmp and ccmn; rmif and setf. */
	if ((word & 0x1fe00000) == 0x1a400000 ||
	    ((word & 0x1fe00000) == 0x1a000000 && a64_bits(word, 10, 6)))
		return 0;
	return or_zero(a64_rd(word));
}

static uint32_t written_by_simd(uint32_t word)
{
	/* Of the conversions, all but scvtf, ucvtf and one fmov go to a general register. */
	bool converts = (word & 0x5f20fc00) == 0x1e200000 || (word & 0x5f200000) == 0x1e000000;
	unsigned int operation = a64_bits(word, 16, 3);

	if (converts && operation != 2 && operation != 3 && operation != 7)
		return or_zero(a64_rd(word));
	/* smov and umov. */
	return (word & 0xbfe0ec00) == 0x0e002c00 ? or_zero(a64_rd(word)) : 0;
}

static uint32_t written_by_sve(uint32_t word)
{
	/* addvl and addpl. */
	if ((word & 0xffa0f000) == 0x04205000)
		return or_sp(a64_rd(word));
	/* rdvl; counts of elements; cntp; incp and decp; lasta and clasta with their kin. */
	if ((word & 0xfffff000) == 0x04bf5000 || (word & 0xff20e000) == 0x0420e000 ||
	    (word & 0xff38c000) == 0x25208000 || (word & 0xff38f800) == 0x25288800 ||
	    (word & 0xff2ee000) == 0x0520a000)
		return or_zero(a64_rd(word));
	return 0;
}

uint32_t a64_written(uint32_t word)
{
	if (a64_is_load_or_store(word))
		return written_by_memory_access(word);
	if ((word & 0x1c000000) == 0x10000000)
		return written_with_constant(word);
	if ((word & 0x1c000000) == 0x14000000)
		return written_by_branch_or_system(word);
	if ((word & 0x0e000000) == 0x0a000000)
		return written_with_registers(word);
	return (word & 0x0e000000) == 0x0e000000 ? written_by_simd(word) : written_by_sve(word);
}

bool a64_stack_change(uint32_t word, int64_t *amount)
{
	struct a64_access access;

	*amount = 0;
	if (!a64_writes(word, A64_SP))
		return true;
	if (!a64_access(word, &access))
		return a64_rn(word) == A64_SP && a64_adds_constant(word, amount);
	*amount = access.writeback;
	return true;
}

bool a64_is_simulated(uint32_t word)
{
	/* Older kernels take bc.cond for no branch. */
	bool is_hinted = (word & 0xff000010) == 0x54000010;

	return is_far_branch(word) || (is_near_branch(word) && !is_hinted) || is_bit_branch(word) ||
	       a64_is_adr(word) || a64_is_adrp(word) ||
	       ((word & 0xff9ffc1f) == 0xd61f0000 && a64_flow(word) != FLOW_STOP);
}
