// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "arch/go.h"
#include "arch/x86/zydis.h"
#include "elf/machine.h"

#define DWARF_RBP 6
#define DWARF_R8 8
#define WORD 8
#define RECORD (-2 * WORD)

/* push %rbp; mov %rsp, %rbp */
#define PUSH_AND_SET_RBP "\x55\x48\x89\xe5"
/* mov %rbp, OFFSET(%rsp), with an offset of one byte, of four, and of none. */
#define STORE_RBP_NEAR "\x48\x89\x6c\x24"
#define STORE_RBP_FAR "\x48\x89\xac\x24"
#define STORE_RBP_TOP "\x48\x89\x2c\x24"
#define PATTERN_SIZE 4

static bool code_is(const struct image *image, uint64_t address, const char *pattern)
{
	const void *bytes = image_bytes(image, address, PATTERN_SIZE, NULL);

	return bytes && !memcmp(bytes, pattern, PATTERN_SIZE);
}

/* By bytes, since decoding every prologue would take longer than all the rest of the table. */
struct go_prologue go_read_prologue(const struct image *image, uint64_t address, int32_t depth)
{
	uint64_t length = PATTERN_SIZE;

	if (depth == WORD && code_is(image, address - 1, PUSH_AND_SET_RBP))
		return (struct go_prologue){ address, address - 1 + PATTERN_SIZE, RECORD };
	if (code_is(image, address, STORE_RBP_NEAR))
		length += sizeof(int8_t);
	else if (code_is(image, address, STORE_RBP_FAR))
		length += sizeof(int32_t);
	else if (!code_is(image, address, STORE_RBP_TOP))
		return (struct go_prologue){};
	/* A lea of the same slot, and so of the same length, follows. */
	return (struct go_prologue){ address + length, address + 2 * length, RECORD };
}

struct unwind_rule go_depth_rule(const struct go_prologue *prologue __maybe_unused, int32_t depth,
				 bool frame_pointer_saved)
{
	return (struct unwind_rule){
		.kind = RULE_REGISTER,
		.base = native_machine.dwarf_sp,
		.cfa_offset = (int32_t)((uint32_t)depth + WORD),
		.return_at = SAVED_AT_CFA,
		.return_offset = -WORD,
		.saved_at[TRACKED_FP] = frame_pointer_saved ? SAVED_AT_CFA : SAVED_UNCHANGED,
		.saved_offset[TRACKED_FP] = frame_pointer_saved ? RECORD : 0,
		/* Go preserves no other register for its caller. */
		.saved_at[TRACKED_BASE] = SAVED_NOWHERE,
	};
}

struct unwind_rule go_frame_pointer_rule(const struct go_prologue *prologue)
{
	struct unwind_rule rule = go_depth_rule(prologue, WORD, true);

	rule.base = DWARF_RBP;
	return rule;
}

void go_fake_call(struct unwind_rule *rule)
{
	rule->caller_interrupted = true;
}

struct unwind_rule go_popped_return_rule(const struct image *image, uint64_t address)
{
	/* The length of a pop into one of r8 to r15. */
	const uint64_t length = 2;
	struct unwind_rule rule = go_depth_rule(NULL, -WORD, false);
	struct instruction pop;

	if (!decode(image, address - length, address, &pop) ||
	    x86_mnemonic(&pop) != ZYDIS_MNEMONIC_POP || x86_register(&pop, 0) < ZYDIS_REGISTER_R8 ||
	    x86_register(&pop, 0) > ZYDIS_REGISTER_R15)
		return (struct unwind_rule){ .kind = RULE_UNSUPPORTED };
	rule.return_at = SAVED_IN_REGISTER;
	rule.return_offset = (int32_t)(DWARF_R8 + x86_register(&pop, 0) - ZYDIS_REGISTER_R8);
	return rule;
}

static const ZydisDecodedOperand *memory_operand(const struct instruction *insn, int index)
{
	const ZydisDecodedOperand *operand = &x86(insn)->operands[index];

	if (index >= x86(insn)->decoded.operand_count_visible ||
	    operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
		return NULL;
	return operand;
}

int32_t go_stack_slot_stored(const struct instruction *insn)
{
	const ZydisDecodedOperand *to = memory_operand(insn, 0);

	if (x86_mnemonic(insn) != ZYDIS_MNEMONIC_MOV || !to || to->mem.base != ZYDIS_REGISTER_RSP ||
	    !x86_register(insn, 1))
		return -1;
	return (int32_t)to->mem.disp.value;
}

bool go_switches_frame_pointer(const struct instruction *insn __maybe_unused)
{
	return false;
}

/* The offset from the thread pointer that @load reads, or 0. In a library only the loader knows it. */
static int32_t thread_local_offset(const struct instruction *before, const struct instruction *load)
{
	const ZydisDecodedOperand *from = memory_operand(load, 1);
	const ZydisDecodedOperand *constant = &x86(before)->operands[1];

	if (!from || from->mem.segment != ZYDIS_REGISTER_FS)
		return 0;
	if (!from->mem.base)
		return (int32_t)from->mem.disp.value;
	if (x86_mnemonic(before) == ZYDIS_MNEMONIC_MOV &&
	    x86_register(before, 0) == from->mem.base &&
	    constant->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return (int32_t)constant->imm.value.s;
	return 0;
}

/* It loads g, and compares that with three fields of g.m, the last of which is curg. */
bool go_goroutine_rule(const struct image *image, struct extent systemstack,
		       struct extent morestack __maybe_unused, struct unwind_rule *rule)
{
	struct instruction before = {}, insn;

	*rule = (struct unwind_rule){ .kind = RULE_GOROUTINE };
	for (uint64_t at = systemstack.start;
	     decode(image, at, systemstack.end, &insn) && insn.flow != FLOW_RETURN;
	     at = insn.next) {
		const ZydisDecodedOperand *field = memory_operand(&insn, 1);

		rule->cfa_offset = rule->cfa_offset ?: thread_local_offset(&before, &insn);
		if (decode_is_comparison(&insn) && field)
			rule->extra = (int16_t)field->mem.disp.value;
		before = insn;
	}
	return rule->cfa_offset && rule->extra;
}
