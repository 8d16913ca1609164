// SPDX-License-Identifier: GPL-2.0-only
/* Built once for each fault that a user's object may have. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#ifndef FAULT_headerless
#include <perfgate.bpf.h>
#endif

char LICENSE[] SEC("license") = "GPL";

#ifdef FAULT_nowhere
SEC("raw_tp/no_such_tracepoint")
#else
SEC("raw_tp/sys_enter")
#endif
int faulty(struct bpf_raw_tracepoint_args *ctx)
{
#ifdef FAULT_unverifiable
	return *(int *)ctx->args[1];
#else
	return !ctx->args[1];
#endif
}
