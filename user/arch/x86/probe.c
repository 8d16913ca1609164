// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"
#include "arch/probe.h"
#include "arch/x86/zydis.h"

static bool is_plain_return(const struct instruction *insn)
{
	return x86_mnemonic(insn) == ZYDIS_MNEMONIC_RET && x86(insn)->decoded.opcode == 0xc3 &&
	       !(x86(insn)->decoded.attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE);
}

/* Does it touch memory, other than by pushing and popping? */
static bool reaches_data(const struct instruction *insn)
{
	for (int i = 0; i < x86(insn)->decoded.operand_count && !decode_is_nop(insn); i++) {
		const ZydisDecodedOperand *operand = &x86(insn)->operands[i];

		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
		    operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN &&
		    (operand->mem.base != ZYDIS_REGISTER_RSP ||
		     operand->visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN))
			return true;
	}
	return false;
}

struct probe_traits arch_probe_traits(const struct image *image, uint64_t address)
{
	struct probe_traits traits = {};
	struct instruction insn, next;

	if (!decode(image, address, UINT64_MAX, &insn))
		return traits;
	traits.plain_return = is_plain_return(&insn);
	traits.emulated = x86_is_emulated(&insn);
	/* A page fault looks like a trap, but its time is the target's own and must be kept. */
	if (!reaches_data(&insn))
		traits.distances[traits.nr_distances++] = 0;
	/* Just after the int3. */
	if (insn.length > 1 || insn.flow != FLOW_ON)
		traits.distances[traits.nr_distances++] = 1;
	/* After the instruction has been emulated or stepped. */
	if (insn.flow == FLOW_ON && decode(image, insn.next, UINT64_MAX, &next) &&
	    !reaches_data(&next))
		traits.distances[traits.nr_distances++] = insn.length;
	return traits;
}

uint64_t arch_exit_point(const struct instruction *exit)
{
	return decode_can_probe(exit) ? exit->address : 0;
}

bool arch_probe_may_break_guard(const struct image *image __maybe_unused,
				uint64_t address __maybe_unused)
{
	return false;
}

struct arch_code arch_emulated_code(void)
{
	/* nop; ret */
	static const uint8_t code[] = { 0x90, 0xc3 };

	return (struct arch_code){ code, sizeof(code) };
}

struct arch_code arch_stepped_code(void)
{
	/* mov %eax, %eax; ret */
	static const uint8_t code[] = { 0x89, 0xc0, 0xc3 };

	return (struct arch_code){ code, sizeof(code) };
}

struct arch_code arch_return_code(void)
{
	static const uint8_t code[] = { 0xc3 };

	return (struct arch_code){ code, sizeof(code) };
}
