/* SPDX-License-Identifier: GPL-2.0-only */
/* What Go's tables leave out about its frames, read from the instructions. */
#ifndef PERFGATE_ARCH_GO_H
#define PERFGATE_ARCH_GO_H

#include "arch/decode.h"
#include "bpf/shared/unwind.h"

/* From which addresses on the caller's frame pointer is saved, and the function's own is set. */
struct go_prologue {
	uint64_t saved, set;
	/* Where it is saved, from the CFA. The return address is in the next word. */
	int32_t record;
};

/* A function's stack first grows by @depth, just before @address. All are 0 if it saves none. */
struct go_prologue go_read_prologue(const struct image *image, uint64_t address, int32_t depth);

/* The rule where the stack pointer is @depth below its value at the entry. */
struct unwind_rule go_depth_rule(const struct go_prologue *prologue, int32_t depth,
				 bool frame_pointer_saved);
struct unwind_rule go_frame_pointer_rule(const struct go_prologue *prologue);
/* Adapt @rule to a function whose call a signal handler has faked. */
void go_fake_call(struct unwind_rule *rule);
/* The rule at @address, where the instruction before has popped the return address. */
struct unwind_rule go_popped_return_rule(const struct image *image, uint64_t address);

/* If it stores a register on the stack: the offset from the stack pointer. Else -1. */
int32_t go_stack_slot_stored(const struct instruction *insn);

/* Does it load the frame pointer of another frame, while the table still shows this one? */
bool go_switches_frame_pointer(const struct instruction *insn);

/* Make a RULE_GOROUTINE from the offsets that these two functions use. False if they hide them. */
bool go_goroutine_rule(const struct image *image, struct extent systemstack,
		       struct extent morestack, struct unwind_rule *rule);

#endif
