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

/* The distance between the entries of a PLT. The first of a lazy one is no function's. */
unsigned int stack_plt_entry_size(void);

#endif
