/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Unwind data that is right only at calls. LLVM wrote such for arm64 until version 15: it notes a
 * prologue once that is over, and no epilogue. A walk that began in either would skip the caller.
 */
#ifndef PERFGATE_UNWIND_LAGGING_H
#define PERFGATE_UNWIND_LAGGING_H

#include "elf/image.h"
#include "elf/machine.h"
#include "unwind/rules.h"

/*
 * Is the return address above its own frame? glibc's resolver for arm64 says so: its data leaves out
 * what the PLT has pushed for it.
 */
static inline bool lagging_omits_push(const struct unwind_rule *rule)
{
	return rule->return_offset == 8 && rule->return_at == SAVED_AT_CFA &&
	       rule->kind == RULE_REGISTER && rule->base == native_machine.dwarf_sp &&
	       !native_machine.entry_cfa_offset;
}

/* Follow the instructions of @functions, and mend their rules. @ranges is sorted, and stays so. */
void lagging_mend_rules(const struct image *image, const struct extents *functions,
			struct rule_ranges *ranges);

#endif
