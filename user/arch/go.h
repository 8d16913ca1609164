/* SPDX-License-Identifier: GPL-2.0-only */
/* What Go's tables leave out about its frames, read from the instructions. */
#ifndef PERFGATE_ARCH_GO_H
#define PERFGATE_ARCH_GO_H

#include "arch/decode.h"
#include "bpf/shared/unwind.h"

/* From which addresses on the caller's frame pointer is saved, and the function's own is set. */
struct go_prologue {
	uint64_t saved, set;
};

/* A function's stack first grows by @depth, just before @address. Both are 0 if it saves none. */
struct go_prologue go_read_prologue(const struct image *image, uint64_t address, int32_t depth);

/* The rule where the stack pointer is @depth below its value at the entry. */
struct unwind_rule go_depth_rule(int32_t depth, bool frame_pointer_saved);
struct unwind_rule go_frame_pointer_rule(void);
/* The rule at @address, where the instruction before has popped the return address. */
struct unwind_rule go_popped_return_rule(const struct image *image, uint64_t address);

/* If it stores a register on the stack: the offset from the stack pointer. Else -1. */
int32_t go_stack_slot_stored(const struct instruction *insn);

/* Make a RULE_GOROUTINE from the offsets that runtime.systemstack uses. False if it hides them. */
bool go_goroutine_rule(const struct image *image, struct extent systemstack,
		       struct unwind_rule *rule);

#endif
