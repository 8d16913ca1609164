/* SPDX-License-Identifier: GPL-2.0-only */
/* Zydis's description of an instruction, for this folder alone. */
#ifndef PERFGATE_ARCH_X86_ZYDIS_H
#define PERFGATE_ARCH_X86_ZYDIS_H

#include <Zydis/Zydis.h>

#include "arch/decode.h"

struct x86_details {
	ZydisDecodedInstruction decoded;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

_Static_assert(sizeof(struct x86_details) <= sizeof(((struct instruction *)0)->details),
	       "struct instruction has too little room for this version of Zydis");

static inline const struct x86_details *x86(const struct instruction *insn)
{
	return (const void *)insn->details;
}

static inline ZydisMnemonic x86_mnemonic(const struct instruction *insn)
{
	return x86(insn)->decoded.mnemonic;
}

/* The 64-bit register that holds operand @index, or ZYDIS_REGISTER_NONE. */
ZydisRegister x86_register(const struct instruction *insn, int index);
/* Does the kernel carry it out itself under a probe, with no single step? */
bool x86_is_emulated(const struct instruction *insn);

#endif
