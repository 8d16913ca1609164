/* SPDX-License-Identifier: GPL-2.0-only */
/* What an instruction does to its function's frame. */
#ifndef PERFGATE_ARCH_STACK_H
#define PERFGATE_ARCH_STACK_H

#include "arch/decode.h"
#include "bpf/shared/unwind.h"

/* The rule that holds at the first instruction of a function. */
struct unwind_rule stack_entry_rule(void);

/* Turn the rule that holds before @insn into the one after it. False if that cannot be known. */
bool stack_follow(const struct instruction *insn, struct unwind_rule *rule);

/* Does code that begins with these four bytes set up the frame pointer at once? */
bool stack_builds_frame(uint32_t code);

bool stack_is_system_call(const struct image *image, uint64_t address);

/* The bits in which this processor signs a return address, or 0. */
uint64_t stack_signature_bits(void);

/* The kernel's own code for a signal's return, if this is the vDSO and it has any. */
struct extent stack_signal_return(const struct image *image);

/* Is this the name of code that a linker has moved out of the middle of a function? */
bool stack_is_displaced(const char *name);

/* Does the entry rule hold at @address in the PLT at @plt, unless earlier code runs on to there? */
bool stack_enters_plt(const struct image *image, uint64_t plt, uint64_t address);
/* For an indirect jump in a PLT: does its slot lead to the next instruction until it is bound? */
bool stack_plt_jump_goes_on(const struct instruction *jump);

#endif
