// SPDX-License-Identifier: GPL-2.0-only
/* System call 1000 + N makes request N of the toggle. */
#include <linux/bpf.h>
#include <perfgate.bpf.h>

char LICENSE[] SEC("license") = "GPL";

SEC("raw_tp/sys_enter")
int obey(struct bpf_raw_tracepoint_args *ctx)
{
	__u64 request = ctx->args[1] - 1000;
	/* As much as the manual allows a caller. */
	char stack[384];

	asm volatile("" ::"r"(stack) : "memory");
	if (request == PERFGATE_DISABLE_THREAD)
		bpf_perf_event_sample_disable();
	else if (request == PERFGATE_ENABLE_THREAD)
		bpf_perf_event_sample_enable();
	else if (request == PERFGATE_DISABLE_ALL)
		bpf_perf_event_sample_disable_all();
	else if (request == PERFGATE_ENABLE_ALL)
		bpf_perf_event_sample_enable_all();
	return 0;
}
