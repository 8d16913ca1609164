// SPDX-License-Identifier: GPL-2.0-only
/*
 * An epilogue finds its frame by the stack pointer, even where the frame pointer is set. So a rule
 * whose base is the frame pointer keeps the stack's depth in its member extra, or 0 if unknown.
 */
#include <string.h>

#include "arch/arm64/a64.h"
#include "arch/stack.h"
#include "util/text.h"

#define WORD 8
#define MAX_FRAME_SIZE (1 << 24)
#define UNKNOWN_DEPTH (-1)
#define GO_G 28

/* stp x29, x30, [sp, #-16]! */
#define PUSH_RECORD 0xa9bf7bfd
/* mov x8, #139; svc #0 */
#define SIGNAL_RETURN "\x68\x11\x80\xd2\x01\x00\x00\xd4"

/* A register whose value at the entry the caller needs, and where that value is now. */
struct keeping {
	unsigned int number;
	uint8_t *where;
	int32_t *offset;
	/* What those two are while it is still in the register. */
	uint8_t unsaved_where;
	int32_t unsaved_offset;
};

struct unwind_rule stack_entry_rule(void)
{
	return (struct unwind_rule){
		.kind = RULE_REGISTER,
		.base = A64_SP,
		.return_at = SAVED_IN_REGISTER,
		.return_offset = A64_LR,
	};
}

/* How far below the CFA a register points. */
static int64_t depth_of(const struct unwind_rule *rule, unsigned int number)
{
	if (number == rule->base)
		return rule->cfa_offset;
	return number == A64_SP && rule->extra ? rule->extra : UNKNOWN_DEPTH;
}

/* If @word loads or stores the register in the frame: the place, from the CFA. Else 0. */
static int64_t find_slot(uint32_t word, const struct unwind_rule *rule, unsigned int number)
{
	struct a64_access access;

	if (!a64_access(word, &access) || access.vector || access.size != WORD ||
	    depth_of(rule, access.base) == UNKNOWN_DEPTH)
		return 0;
	for (unsigned int i = 0; i < access.nr_registers; i++)
		if (access.registers[i] == number)
			return access.offset + (int64_t)i * WORD - depth_of(rule, access.base);
	return 0;
}

static void follow_register(const struct instruction *insn, const struct unwind_rule *before,
			    struct keeping kept)
{
	int64_t slot = find_slot(a64(insn), before, kept.number);
	/* A hint only signs the link register, or takes the signature off. */
	bool writes = (a64_writes(a64(insn), kept.number) && !a64_is_hint(a64(insn))) ||
		      (kept.number == A64_LR && insn->flow == FLOW_CALL);

	if (*kept.where == kept.unsaved_where && (writes || slot < 0)) {
		*kept.where = writes ? SAVED_NOWHERE : SAVED_AT_CFA;
		*kept.offset = writes ? 0 : (int32_t)slot;
	} else if (*kept.where == SAVED_AT_CFA && writes && slot == *kept.offset) {
		*kept.where = kept.unsaved_where;
		*kept.offset = kept.unsaved_offset;
	}
}

/* The same as depth_of(), once @word has written the register. */
static int64_t new_depth(uint32_t word, const struct unwind_rule *rule, unsigned int number)
{
	unsigned int from = A64_SP;
	int64_t amount;

	if (a64_adds_constant(word, &amount) && a64_rd(word) == number)
		from = a64_rn(word);
	else if (number != A64_SP || !a64_stack_change(word, &amount))
		return UNKNOWN_DEPTH;
	if (depth_of(rule, from) == UNKNOWN_DEPTH || depth_of(rule, from) < amount ||
	    depth_of(rule, from) - amount > MAX_FRAME_SIZE)
		return UNKNOWN_DEPTH;
	return depth_of(rule, from) - amount;
}

static int64_t depth_after(uint32_t word, const struct unwind_rule *rule, unsigned int number)
{
	return a64_writes(word, number) ? new_depth(word, rule, number) : depth_of(rule, number);
}

bool stack_follow(const struct instruction *insn, struct unwind_rule *rule)
{
	const struct unwind_rule before = *rule;
	const struct keeping kept[] = {
		{ A64_LR, &rule->return_at, &rule->return_offset, SAVED_IN_REGISTER, A64_LR },
		{ A64_FP, &rule->saved_at[TRACKED_FP], &rule->saved_offset[TRACKED_FP],
		  SAVED_UNCHANGED, 0 },
		{ GO_G, &rule->saved_at[TRACKED_BASE], &rule->saved_offset[TRACKED_BASE],
		  SAVED_UNCHANGED, 0 },
	};
	int64_t sp = depth_after(a64(insn), &before, A64_SP);
	int64_t fp = depth_after(a64(insn), &before, A64_FP);
	bool by_fp;

	for (size_t i = 0; i < ARRAY_SIZE(kept); i++)
		follow_register(insn, &before, kept[i]);
	by_fp = rule->saved_at[TRACKED_FP] == SAVED_AT_CFA && fp == -rule->saved_offset[TRACKED_FP];
	rule->base = by_fp ? A64_FP : A64_SP;
	rule->cfa_offset = (int32_t)(by_fp ? fp : sp);
	rule->extra = (int16_t)(by_fp && sp > 0 && sp <= INT16_MAX ? sp : 0);
	return rule->cfa_offset != UNKNOWN_DEPTH && rule->return_at != SAVED_NOWHERE;
}

bool stack_builds_frame(uint32_t code)
{
	return code == PUSH_RECORD || a64_signs_return(code);
}

bool stack_is_system_call(const struct image *image, uint64_t address)
{
	return a64_is_svc(a64_word_at(image, address));
}

uint64_t stack_signature_bits(void)
{
	const uint64_t below_the_kernels_bit = (1ULL << 55) - 1;
	register uint64_t link asm("x30") = below_the_kernels_bit;

	/* xpaclri, which is a nop to a processor that signs nothing. */
	asm("hint #7" : "+r"(link));
	return link ^ below_the_kernels_bit;
}

/* It has neither unwind data nor a function's symbol. A nop precedes it, for those who look back. */
struct extent stack_signal_return(const struct image *image)
{
	const size_t size = sizeof(SIGNAL_RETURN) - 1;
	const void *bytes;

	if (strcmp(image_name(image), "[vdso]") != 0)
		return (struct extent){};
	for (uint64_t at = A64_SIZE; (bytes = image_bytes(image, at, size, NULL)); at += A64_SIZE)
		if (!memcmp(bytes, SIGNAL_RETURN, size))
			return (struct extent){ at - A64_SIZE, at + size };
	return (struct extent){};
}

/* The linkers' ways around two faults of the Cortex-A53. */
bool stack_is_displaced(const char *name)
{
	return text_after(name, "e843419@") || text_after(name, "__erratum_835769_veneer") ||
	       text_after(name, "__CortexA53843419_");
}

/* Entries have several sizes, but each piece of a PLT is entered with nothing on the stack. */
bool stack_enters_plt(const struct image *image __maybe_unused, uint64_t plt __maybe_unused,
		      uint64_t address __maybe_unused)
{
	return true;
}

bool stack_plt_jump_goes_on(const struct instruction *jump __maybe_unused)
{
	return false;
}
