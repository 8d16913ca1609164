// SPDX-License-Identifier: GPL-2.0-only
/* System call 1020 opens windows with each kind of label that perfgate.bpf.h has. */
#include <asm/ptrace.h>
#include <linux/bpf.h>
#include <perfgate.bpf.h>
#include <bpf/bpf_tracing.h>

char LICENSE[] SEC("license") = "GPL";

static __always_inline void window(struct perfgate_label label)
{
	bpf_perf_event_sample_enable_labelled(label);
	bpf_perf_event_sample_enable_labelled(perfgate_number(1));
	bpf_perf_event_sample_disable();
}

SEC("raw_tp/sys_enter")
int label_windows(struct bpf_raw_tracepoint_args *ctx)
{
	const struct pt_regs *regs = (void *)ctx->args[0];
	char name[16] = "";
	const char *text;

	if (ctx->args[1] != 1020)
		return 0;
	bpf_get_current_comm(name, sizeof(name));
	bpf_probe_read_kernel(&text, sizeof(text), &PT_REGS_PARM1(regs));

	window(perfgate_number(-5000000000));
	window(perfgate_user_text(text));
	window(perfgate_kernel_text(name));
	window(perfgate_kernel_text("constant"));
	window(perfgate_user_text(NULL));
	bpf_perf_event_sample_enable();
	bpf_perf_event_sample_disable();

	bpf_perf_event_sample_enable_all_labelled(perfgate_number(7));
	bpf_perf_event_sample_enable_all_labelled(perfgate_number(1));
	bpf_perf_event_sample_disable_all();
	return 0;
}
