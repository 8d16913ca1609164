// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <linux/perf_event.h>
#include <string.h>

#include "arch/arch.h"
#include "elf/machine.h"
#include "util/memory.h"

#define INTEL_RAW_BRANCHES 0x00c4
#define DWARF_RBX 3
#define DWARF_RBP 6
#define DWARF_RSP 7

const struct elf_machine native_machine = {
	.id = EM_X86_64,
	.mismatch = "it is not for x86-64",
	.reloc_absolute = R_X86_64_64,
	.reloc_glob_dat = R_X86_64_GLOB_DAT,
	.reloc_jump_slot = R_X86_64_JUMP_SLOT,
	.reloc_relative = R_X86_64_RELATIVE,
	.reloc_irelative = R_X86_64_IRELATIVE,
	.dwarf_sp = DWARF_RSP,
	.dwarf_fp = DWARF_RBP,
	.dwarf_base = DWARF_RBX,
	.nr_dwarf_registers = 16,
	/* The call has pushed the return address. */
	.entry_cfa_offset = sizeof(uint64_t),
	.feature_property = GNU_PROPERTY_X86_FEATURE_1_AND,
	.shadow_stack_feature = GNU_PROPERTY_X86_FEATURE_1_SHSTK,
};

bool arch_has_shadow_stacks(void)
{
	static int known = -1;

	if (known < 0) {
		FILE *cpus __fclose = fopen("/proc/cpuinfo", "re");
		char first[8192] = {};

		known = !cpus || !fread(first, 1, sizeof(first) - 1, cpus) ||
			strstr(first, " user_shstk");
	}
	return known;
}

/* Intel's Branch Trace Store takes over an event that samples every retired branch. */
bool arch_may_batch_branches(uint32_t type, uint64_t config)
{
	/* On a hybrid CPU the upper half names the PMU. */
	if (type == PERF_TYPE_HARDWARE)
		return (uint32_t)config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
	return (type == PERF_TYPE_RAW || type >= PERF_TYPE_MAX) &&
	       (uint16_t)config == INTEL_RAW_BRANCHES;
}

bool arch_is_return_thunk(const char *name)
{
	return strstr(name, "_return_thunk");
}

const char *arch_system_loader(void)
{
	return "/lib64/ld-linux-x86-64.so.2";
}
