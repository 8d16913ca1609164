// SPDX-License-Identifier: GPL-2.0-only
/* The cheapest instruction to probe, of those that each call of a function runs exactly once. */
#include "arch/probe.h"
#include "arch/stack.h"
#include "arch/x86/zydis.h"

#define REPEATS (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)

static bool holds_argument(ZydisRegister reg)
{
	return reg == ZYDIS_REGISTER_RDI || reg == ZYDIS_REGISTER_RSI ||
	       reg == ZYDIS_REGISTER_RDX || reg == ZYDIS_REGISTER_RCX || reg == ZYDIS_REGISTER_R8 ||
	       reg == ZYDIS_REGISTER_R9;
}

/* Or what one of them points to. */
static bool may_change_argument(const struct instruction *insn)
{
	for (int i = 0; i < x86(insn)->decoded.operand_count; i++) {
		const ZydisDecodedOperand *operand = &x86(insn)->operands[i];

		if (!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			continue;
		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY
			    ? operand->mem.base != ZYDIS_REGISTER_RSP
			    : holds_argument(x86_register(insn, i)))
			return true;
	}
	return false;
}

/* The time before the probe is not counted, so nothing that can take long may come there. */
static bool can_pass(const struct instruction *insn, bool reads_arguments)
{
	return insn->flow == FLOW_ON && !(x86(insn)->decoded.attributes & REPEATS) &&
	       x86(insn)->decoded.meta.category != ZYDIS_CATEGORY_SYSCALL &&
	       x86(insn)->decoded.meta.category != ZYDIS_CATEGORY_INTERRUPT &&
	       !(reads_arguments && may_change_argument(insn));
}

/* After one of a single byte, a walk in the kernel cannot tell whether the instruction has run. */
static int merit(const struct instruction *insn)
{
	if (!decode_can_probe(insn) || (x86(insn)->decoded.attributes & REPEATS))
		return 0;
	if (!x86_is_emulated(insn))
		return 1;
	return x86_mnemonic(insn) == ZYDIS_MNEMONIC_PUSH && insn->length > 1 ? 3 : 2;
}

struct entry_probe arch_entry_probe(const struct image *image, struct extent code,
				    bool reads_arguments)
{
	const struct unwind_rule at_entry = stack_entry_rule();
	uint32_t cfa_offset = at_entry.cfa_offset;
	struct entry_probe probe = {};
	struct instruction insn;
	int best = 0;

	for (uint64_t at = code.start; decode(image, at, code.end, &insn); at = insn.next) {
		struct unwind_rule after = at_entry;

		if (merit(&insn) > best) {
			best = merit(&insn);
			/* The breakpoint is one byte, and the trap begins with the address after it. */
			probe = (struct entry_probe){ .address = at,
						      .passed_at = at + 2,
						      .cfa_offset = cfa_offset,
						      .emulated = x86_is_emulated(&insn) };
		}
		if (!can_pass(&insn, reads_arguments) || !stack_follow(&insn, &after))
			break;
		cfa_offset += after.cfa_offset - at_entry.cfa_offset;
		if (cfa_offset > UINT16_MAX)
			break;
	}
	return probe;
}
