/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where V8's code for arm64 has no frame of its own. There is no need to know: the link register
 * leads to the caller there, and elsewhere to the caller or back into the same code.
 */
#ifndef PERFGATE_BPF_ARCH_ARM64_ARCH_JIT_H
#define PERFGATE_BPF_ARCH_ARM64_ARCH_JIT_H

#include "../../maps.h"
#include "arch_walk.h"

/* The address that code without a frame would return to, or 0 if it follows no call. */
static __always_inline __u64 find_return_address(__u64 link)
{
	__u64 address = strip_signature(link);

	return may_follow_call(address) ? address : 0;
}

static __always_inline bool is_v8_stub_frame(__u64 fp __attribute__((unused)))
{
	return false;
}

/* May it be? Where the instructions give the rule, the next step finds the caller anyway. */
static __always_inline bool is_outside_v8_frame(__u64 ip)
{
	struct unwind_rule unused;

	return !read_rule_from_code(ip, &unused);
}

#endif
