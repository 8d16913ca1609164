/* SPDX-License-Identifier: GPL-2.0-only */
/* The nops that get no probe. The tool and the programs must skip the same ones. */
#ifndef PERFGATE_BPF_ARCH_X86_NOPS_H
#define PERFGATE_BPF_ARCH_X86_NOPS_H

#include <linux/types.h>

#define MAX_SKIPPED_NOPS 2

/*
 * The length of the nop that starts with these four bytes, if it is one that gets
 * no probe; else 0. Some kernels turn a probe on the 5-byte one into a call, and
 * all refuse the segment prefix of the longer ones.
 */
static inline __u32 skipped_nop_length(__u32 code)
{
	if (code == 0x00441f0f)
		return 5;
	if (code == 0x1f0f2e66)
		return 10;
	return code == 0x0f2e6666 ? 11 : 0;
}

#endif
