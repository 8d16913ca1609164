// SPDX-License-Identifier: GPL-2.0-only
/* What perfgate doctor gives to --bpf: one window in each system call. */
#include <linux/bpf.h>

#include "../include/perfgate.bpf.h"

SEC("raw_tp/sys_enter")
int perfgate_trial(void)
{
	bpf_perf_event_sample_enable();
	bpf_perf_event_sample_disable();
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
