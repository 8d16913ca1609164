/* SPDX-License-Identifier: GPL-2.0-only */
/* Machine instructions, described in terms that fit any architecture. */
#ifndef PERFGATE_ARCH_DECODE_H
#define PERFGATE_ARCH_DECODE_H

#include "elf/image.h"

enum flow {
	/* Execution goes on to the next instruction. */
	FLOW_ON,
	FLOW_CALL,
	FLOW_JUMP,
	/* A conditional jump. */
	FLOW_BRANCH,
	FLOW_RETURN,
	/* A trap, from which execution does not go on. */
	FLOW_STOP,
};

struct instruction {
	const struct image *image;
	uint64_t address, next;
	uint8_t length;
	enum flow flow;
	/* Where a direct call or jump goes; 0 for any other. */
	uint64_t target;
	/* The fixed address that a memory operand names, or 0. */
	uint64_t memory;
	/* Room for the decoder's own description, which only the architecture's folder reads. */
	uint64_t details[144];
};

/* False unless a whole instruction lies between @address and @end. */
bool decode(const struct image *image, uint64_t address, uint64_t end, struct instruction *insn);
/* The same for code that is in no file. */
bool decode_bytes(const void *bytes, size_t size, uint64_t address, struct instruction *insn);

bool decode_moves_stack(const struct instruction *insn);
bool decode_is_nop(const struct instruction *insn);
bool decode_is_comparison(const struct instruction *insn);
/* Does it only compute the address of its memory operand, and leave the memory alone? */
bool decode_only_computes_address(const struct instruction *insn);
/* Does it take no more than a cycle or so, and leave memory alone? */
bool decode_is_trivial(const struct instruction *insn);
/* The length of a prefix that code may jump over, into the rest of the instruction; or 0. */
unsigned int decode_optional_prefix(const struct instruction *insn);
/* Will the kernel put a probe on it, and leave the program's behaviour as it is? */
bool decode_can_probe(const struct instruction *insn);

/* The address that it jumps to, calls, accesses or holds as a constant; or 0. */
uint64_t decode_address_named(const struct instruction *insn);
/* Does it produce a constant that may be an address, without reading memory? */
bool decode_takes_address(const struct instruction *insn, uint64_t *address);
/* Is it a return whose result is seen to come from a variable, whose value no file shows? */
bool decode_returns_variable(const struct instruction *insn);

/* Does an instruction start at @address, if its function is decoded from the beginning? */
bool decode_starts_instruction(const struct image *image, uint64_t address);

/* The first probeable instruction that must follow @address with the same stack pointer, or 0. */
uint64_t decode_probe_point(const struct image *image, uint64_t address, uint64_t end);

/* The same for a function's entry, but past a landing pad if that spares a single step. */
uint64_t decode_entry_point(const struct image *image, uint64_t address, uint64_t end);

/* The furthest from the return address @address that the BPF program looks for a probe. */
uint64_t decode_skip_unprobed_nops(const struct image *image, uint64_t address);

/* If the code at @address only jumps through a slot, as a PLT entry does: the slot. Else 0. */
uint64_t decode_stub_slot(const struct image *image, uint64_t address);
/* The PLT entry that ends with @jump. */
struct extent decode_stub_around(const struct instruction *jump);

#endif
