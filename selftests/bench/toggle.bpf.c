// SPDX-License-Identifier: GPL-2.0-only
/* A window as it is usually made, from a uprobe and a uretprobe. */
#include <linux/bpf.h>

#include "../../bpf/include/perfgate.bpf.h"

char LICENSE[] SEC("license") = "GPL";

SEC("uprobe/./workload:work")
int work_begins(void *ctx __attribute__((unused)))
{
	bpf_perf_event_sample_enable();
	return 0;
}

SEC("uretprobe/./workload:work")
int work_ends(void *ctx __attribute__((unused)))
{
	bpf_perf_event_sample_disable();
	return 0;
}
