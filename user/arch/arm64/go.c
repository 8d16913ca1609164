// SPDX-License-Identifier: GPL-2.0-only
/*
 * A Go function keeps its return address at the bottom of its frame, and its caller's frame
 * pointer in the word below that. x28 points to the running goroutine, g.
 */
#include "arch/arm64/a64.h"
#include "arch/go.h"
#include "arch/stack.h"

#define WORD 8
#define GO_G 28
/* Where runtime.morestack is given its caller's link register. */
#define MORESTACK_LINK 3
#define MAX_INSTRUCTIONS_BEFORE_RECORD 24

/* stur x29, [sp, #-8] */
#define STORE_FP 0xf81f83fd
/* sub x29, sp, #8 */
#define SET_FP 0xd10023fd
/* cmp Xn, Xm */
#define IS_COMPARISON(word) (((word)&0xffe0fc1f) == 0xeb00001f)

static bool stores(uint32_t word, struct a64_access *access)
{
	return a64_access(word, access) && !access->loads && !access->vector &&
	       access->size == WORD;
}

static bool stores_link(uint32_t word)
{
	struct a64_access access;

	return stores(word, &access) && access.registers[access.nr_registers - 1] == A64_LR;
}

/* Assembly that C calls, such as crosscall2, saves both registers where it likes. */
static struct go_prologue read_handwritten(const struct image *image, uint64_t address,
					   int32_t depth)
{
	for (int i = 0; i < MAX_INSTRUCTIONS_BEFORE_RECORD; i++, address += A64_SIZE) {
		uint32_t word = a64_word_at(image, address);
		struct a64_access access;

		if (a64_flow(word) != FLOW_ON || a64_writes(word, A64_SP))
			break;
		if (stores_link(word) && stores(word, &access) && access.base == A64_SP &&
		    access.registers[0] == A64_FP)
			return (struct go_prologue){ .saved = address + A64_SIZE,
						     .record = (int32_t)(access.offset - depth) };
	}
	return (struct go_prologue){};
}

/* A small frame is made by the store of the link register. A large one is filled in first. */
struct go_prologue go_read_prologue(const struct image *image, uint64_t address, int32_t depth)
{
	uint64_t last = address - A64_SIZE;
	uint64_t saved = address + (a64_word_at(image, address) == STORE_FP ? A64_SIZE : 0);

	if (a64_word_at(image, saved) != SET_FP ||
	    (!stores_link(a64_word_at(image, last)) &&
	     !stores_link(a64_word_at(image, last - A64_SIZE))))
		return read_handwritten(image, address, depth);
	return (struct go_prologue){ saved, saved + A64_SIZE, (int32_t)(-(int64_t)depth - WORD) };
}

/* Until both are saved, nothing has changed the link register. */
struct unwind_rule go_depth_rule(const struct go_prologue *prologue, int32_t depth,
				 bool frame_pointer_saved)
{
	struct unwind_rule rule = stack_entry_rule();

	rule.cfa_offset = depth;
	if (frame_pointer_saved) {
		rule.return_at = SAVED_AT_CFA;
		rule.return_offset = (int32_t)((uint32_t)prologue->record + WORD);
		rule.saved_at[TRACKED_FP] = SAVED_AT_CFA;
		rule.saved_offset[TRACKED_FP] = prologue->record;
	}
	return rule;
}

struct unwind_rule go_frame_pointer_rule(const struct go_prologue *prologue)
{
	struct unwind_rule rule = go_depth_rule(prologue, (int32_t)(0U - prologue->record), true);

	rule.base = A64_FP;
	return rule;
}

void go_fake_call(struct unwind_rule *rule)
{
	rule->caller_interrupted = true;
	rule->cfa_offset = (int32_t)((uint32_t)rule->cfa_offset + GO_PUSHED_LINK_SIZE);
	if (rule->return_at != SAVED_AT_CFA)
		return;
	rule->return_offset = (int32_t)((uint32_t)rule->return_offset - GO_PUSHED_LINK_SIZE);
	rule->saved_offset[TRACKED_FP] = (int32_t)((uint32_t)rule->return_offset - WORD);
}

/* Only the last jump of runtime.asyncPreempt is like that. */
struct unwind_rule go_popped_return_rule(const struct image *image __maybe_unused,
					 uint64_t address __maybe_unused)
{
	return (struct unwind_rule){ .kind = RULE_UNSUPPORTED };
}

int32_t go_stack_slot_stored(const struct instruction *insn)
{
	struct a64_access access;

	if (!stores(a64(insn), &access) || access.base != A64_SP || access.offset < 0)
		return -1;
	return (int32_t)(access.offset + (int64_t)(access.nr_registers - 1) * WORD);
}

bool go_switches_frame_pointer(const struct instruction *insn)
{
	return a64_writes(a64(insn), A64_FP) && a64(insn) != SET_FP;
}

/* It compares g with three fields of g.m, the last of which is curg. */
static int64_t find_curg(const struct image *image, struct extent systemstack)
{
	struct a64_access load;
	int64_t offset = 0;

	for (uint64_t at = systemstack.start + A64_SIZE; at < systemstack.end; at += A64_SIZE) {
		uint32_t word = a64_word_at(image, at);

		if (a64_flow(word) == FLOW_RETURN || a64_flow(word) == FLOW_STOP)
			break;
		/* The assembler may put the operands either way round. */
		if (IS_COMPARISON(word) && (a64_rn(word) == GO_G || a64_rm(word) == GO_G) &&
		    a64_access(a64_word_at(image, at - A64_SIZE), &load) && load.loads)
			offset = load.offset;
	}
	return offset;
}

static int64_t find_saved_link(const struct image *image, struct extent morestack)
{
	struct a64_access access;

	for (uint64_t at = morestack.start; at < morestack.end && a64_word_at(image, at);
	     at += A64_SIZE)
		if (stores(a64_word_at(image, at), &access) && access.base == GO_G &&
		    access.registers[0] == MORESTACK_LINK)
			return access.offset;
	return 0;
}

bool go_goroutine_rule(const struct image *image, struct extent systemstack,
		       struct extent morestack, struct unwind_rule *rule)
{
	*rule = (struct unwind_rule){
		.kind = RULE_GOROUTINE,
		.extra = (int16_t)find_curg(image, systemstack),
		.return_offset = (int32_t)find_saved_link(image, morestack),
	};
	return rule->extra;
}
