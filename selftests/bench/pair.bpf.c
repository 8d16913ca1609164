// SPDX-License-Identifier: GPL-2.0-only
/* The least that a uprobe and a uretprobe can do and still be seen to have run. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

char LICENSE[] SEC("license") = "GPL";

__u64 hits;

SEC("uprobe")
int count(void *ctx __attribute__((unused)))
{
	hits++;
	return 0;
}
