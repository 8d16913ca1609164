// SPDX-License-Identifier: GPL-2.0-only
/* Sample only inside the calls of read(2) that ask for 64 KiB or more. */
#include <linux/bpf.h>
#include <asm/ptrace.h>
#include <asm/unistd.h>
#include <perfgate.bpf.h>
/* Finds the arguments, given -D__TARGET_ARCH_x86 or -D__TARGET_ARCH_arm64. */
#include <bpf/bpf_tracing.h>

#define LARGE (64 << 10)

char LICENSE[] SEC("license") = "GPL";

SEC("raw_tp/sys_enter")
int read_begins(struct bpf_raw_tracepoint_args *ctx)
{
	struct pt_regs *regs = (void *)ctx->args[0];
	__u64 count;

	if (ctx->args[1] != __NR_read)
		return 0;
	bpf_probe_read_kernel(&count, sizeof(count), &PT_REGS_PARM3(regs));
	if (count >= LARGE)
		bpf_perf_event_sample_enable();
	return 0;
}

SEC("raw_tp/sys_exit")
int call_ends(void *ctx __attribute__((unused)))
{
	bpf_perf_event_sample_disable();
	return 0;
}
