/* SPDX-License-Identifier: GPL-2.0-only */
/* Instructions, as the exit finder needs them. */
#ifndef PERFGATE_SYMBOLS_DECODE_H
#define PERFGATE_SYMBOLS_DECODE_H

#include <Zydis/Zydis.h>

#include "symbols/image.h"

enum flow {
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
	enum flow flow;
	/* Where a direct call or jump goes; 0 for any other. */
	uint64_t target;
	/* The fixed address that a memory operand names, or 0. */
	uint64_t memory;
	ZydisDecodedInstruction decoded;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* False unless a whole instruction lies between @address and @end. */
bool decode(const struct image *image, uint64_t address, uint64_t end, struct instruction *insn);

/* The 64-bit register that holds operand @index, or ZYDIS_REGISTER_NONE. */
ZydisRegister decode_register(const struct instruction *insn, int index);
bool decode_moves_stack(const struct instruction *insn);
bool decode_is_padding(const struct instruction *insn);
bool decode_can_probe(const struct instruction *insn);
/* Does the kernel carry it out itself under a probe, with no single step? */
bool decode_is_emulated(const struct instruction *insn);
bool decode_is_plain_return(const struct instruction *insn);
/* Does it touch memory, other than by pushing and popping? */
bool decode_reaches_data(const struct instruction *insn);
/* Can a thread on this machine have one? */
bool decode_has_shadow_stacks(void);

bool decode_starts_instruction(const struct image *image, uint64_t address);

/* The first probeable instruction that must follow @address with the same stack pointer, or 0. */
uint64_t decode_probe_point(const struct image *image, uint64_t address, uint64_t end);

/* The same for a function's entry, but past an endbr64 if that spares a single step. */
uint64_t decode_entry_point(const struct image *image, uint64_t address, uint64_t end);

/* If the code at @address only jumps through a slot, as a PLT entry does: the slot. Else 0. */
uint64_t decode_stub_slot(const struct image *image, uint64_t address);

#endif
