// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>
#include <string.h>

#include "arch/arch.h"
#include "util/memory.h"

#define INTEL_RAW_BRANCHES 0x00c4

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

const char *arch_system_loader(void)
{
	return "/lib64/ld-linux-x86-64.so.2";
}
