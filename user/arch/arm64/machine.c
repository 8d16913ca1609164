// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>

#include "arch/arch.h"
#include "arch/arm64/a64.h"
#include "elf/machine.h"

/* Where Go keeps its goroutine. No frame has a base but the stack or the frame pointer. */
#define DWARF_X28 28

const struct elf_machine native_machine = {
	.id = EM_AARCH64,
	.mismatch = "it is not for 64-bit Arm",
	.reloc_absolute = R_AARCH64_ABS64,
	.reloc_glob_dat = R_AARCH64_GLOB_DAT,
	.reloc_jump_slot = R_AARCH64_JUMP_SLOT,
	.reloc_relative = R_AARCH64_RELATIVE,
	.reloc_irelative = R_AARCH64_IRELATIVE,
	.dwarf_sp = A64_SP,
	.dwarf_fp = A64_FP,
	.dwarf_base = DWARF_X28,
	.nr_dwarf_registers = 32,
	/* A call leaves the stack alone. */
	.entry_cfa_offset = 0,
	.feature_property = GNU_PROPERTY_AARCH64_FEATURE_1_AND,
	.branch_guard_feature = GNU_PROPERTY_AARCH64_FEATURE_1_BTI,
};

/* None that matters: a kernel that has both uprobes and guarded control stacks keeps them in step. */
bool arch_has_shadow_stacks(void)
{
	return false;
}

bool arch_may_batch_branches(uint32_t type __maybe_unused, uint64_t config __maybe_unused)
{
	return false;
}

bool arch_is_return_thunk(const char *name __maybe_unused)
{
	return false;
}

const char *arch_system_loader(void)
{
	return "/lib/ld-linux-aarch64.so.1";
}
