// SPDX-License-Identifier: GPL-2.0-only
#include "arch/stack.h"
#include "arch/x86/zydis.h"
#include "elf/machine.h"

#define WORD 8
#define PLT_ENTRY_SIZE 16
#define MAX_FRAME_SIZE (1 << 24)

static const ZydisRegister tracked[NR_TRACKED] = {
	[TRACKED_FP] = ZYDIS_REGISTER_RBP,
	[TRACKED_BASE] = ZYDIS_REGISTER_RBX,
};

struct unwind_rule stack_entry_rule(void)
{
	return (struct unwind_rule){
		.kind = RULE_REGISTER,
		.base = native_machine.dwarf_sp,
		.cfa_offset = WORD,
		.return_at = SAVED_AT_CFA,
		.return_offset = -WORD,
	};
}

/* How far it lowers the stack pointer. False if that is no constant. */
static bool find_growth(const struct instruction *insn, int64_t *growth)
{
	const ZydisDecodedOperand *amount = &x86(insn)->operands[1];
	ZydisMnemonic mnemonic = x86_mnemonic(insn);
	bool names_sp = x86_register(insn, 0) == ZYDIS_REGISTER_RSP;

	*growth = 0;
	if (insn->flow == FLOW_CALL || !decode_moves_stack(insn))
		return true;
	if (x86(insn)->decoded.operand_width != 8 * WORD)
		return false;
	if (mnemonic == ZYDIS_MNEMONIC_PUSH || mnemonic == ZYDIS_MNEMONIC_POP) {
		*growth = mnemonic == ZYDIS_MNEMONIC_PUSH ? WORD : -WORD;
		return !names_sp;
	}
	if (!names_sp || x86(insn)->decoded.operand_count_visible != 2 ||
	    amount->type != ZYDIS_OPERAND_TYPE_IMMEDIATE ||
	    amount->imm.value.s != (int32_t)amount->imm.value.s)
		return false;
	*growth = mnemonic == ZYDIS_MNEMONIC_SUB ? amount->imm.value.s : -amount->imm.value.s;
	return mnemonic == ZYDIS_MNEMONIC_SUB || mnemonic == ZYDIS_MNEMONIC_ADD;
}

static bool writes(const struct instruction *insn, ZydisRegister reg)
{
	for (int i = 0; i < x86(insn)->decoded.operand_count; i++)
		if (x86_register(insn, i) == reg &&
		    (x86(insn)->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			return true;
	return false;
}

/* @rule has its CFA of before @insn. */
static void follow_tracked(const struct instruction *insn, struct unwind_rule *rule, size_t which)
{
	bool named = x86_register(insn, 0) == tracked[which];
	uint8_t *where = &rule->saved_at[which];
	int32_t *offset = &rule->saved_offset[which];

	if (named && x86_mnemonic(insn) == ZYDIS_MNEMONIC_PUSH && *where == SAVED_UNCHANGED) {
		*where = SAVED_AT_CFA;
		*offset = -rule->cfa_offset - WORD;
	} else if (named && x86_mnemonic(insn) == ZYDIS_MNEMONIC_POP && *where == SAVED_AT_CFA &&
		   *offset == -rule->cfa_offset) {
		*where = SAVED_UNCHANGED;
		*offset = 0;
	} else if (*where == SAVED_UNCHANGED && writes(insn, tracked[which])) {
		*where = SAVED_NOWHERE;
	}
}

static bool sets_frame_pointer(const struct instruction *insn, const struct unwind_rule *rule)
{
	return x86_mnemonic(insn) == ZYDIS_MNEMONIC_MOV &&
	       x86(insn)->decoded.operand_width == 8 * WORD &&
	       x86_register(insn, 0) == ZYDIS_REGISTER_RBP &&
	       x86_register(insn, 1) == ZYDIS_REGISTER_RSP &&
	       rule->saved_at[TRACKED_FP] == SAVED_AT_CFA &&
	       rule->saved_offset[TRACKED_FP] == -rule->cfa_offset;
}

/* The stack pointer is not followed while the frame pointer holds the frame. */
static bool follow_in_frame(const struct instruction *insn, struct unwind_rule *rule)
{
	ZydisMnemonic mnemonic = x86_mnemonic(insn);

	/* Where rbx is pushed is unknown, and so is when it is popped again. */
	if (rule->saved_at[TRACKED_BASE] == SAVED_UNCHANGED && writes(insn, ZYDIS_REGISTER_RBX))
		rule->saved_at[TRACKED_BASE] = SAVED_NOWHERE;
	if (!writes(insn, ZYDIS_REGISTER_RBP))
		return true;
	rule->base = native_machine.dwarf_sp;
	rule->cfa_offset -= WORD;
	rule->saved_at[TRACKED_FP] = SAVED_UNCHANGED;
	rule->saved_offset[TRACKED_FP] = 0;
	return mnemonic == ZYDIS_MNEMONIC_LEAVE || mnemonic == ZYDIS_MNEMONIC_POP;
}

bool stack_follow(const struct instruction *insn, struct unwind_rule *rule)
{
	int64_t growth;

	if (rule->base == native_machine.dwarf_fp)
		return follow_in_frame(insn, rule);
	if (sets_frame_pointer(insn, rule)) {
		rule->base = native_machine.dwarf_fp;
		return true;
	}
	if (!find_growth(insn, &growth) || rule->cfa_offset + growth < WORD ||
	    rule->cfa_offset + growth > MAX_FRAME_SIZE)
		return false;
	for (size_t i = 0; i < NR_TRACKED; i++)
		follow_tracked(insn, rule, i);
	rule->cfa_offset += (int32_t)growth;
	return true;
}

bool stack_builds_frame(uint32_t code)
{
	/* push %rbp; mov %rsp,%rbp */
	return code == 0xe5894855;
}

bool stack_is_system_call(const struct image *image, uint64_t address)
{
	struct instruction insn;

	return decode(image, address, UINT64_MAX, &insn) &&
	       x86_mnemonic(&insn) == ZYDIS_MNEMONIC_SYSCALL;
}

uint64_t stack_signature_bits(void)
{
	return 0;
}

struct extent stack_signal_return(const struct image *image __maybe_unused)
{
	return (struct extent){};
}

bool stack_is_displaced(const char *name __maybe_unused)
{
	return false;
}

/* The first entry of a lazy PLT is no function's. Those that are never lazy may have half the size. */
bool stack_enters_plt(const struct image *image, uint64_t plt, uint64_t address)
{
	uint64_t at = address - plt;

	return (at && at % PLT_ENTRY_SIZE == 0) ||
	       (at % (PLT_ENTRY_SIZE / 2) == 0 && decode_stub_slot(image, address));
}

bool stack_plt_jump_goes_on(const struct instruction *jump)
{
	return jump->next % PLT_ENTRY_SIZE;
}
