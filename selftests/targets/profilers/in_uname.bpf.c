// SPDX-License-Identifier: GPL-2.0-only
/* A user's toggle program: a window from a call of uname(2) to the next of madvise(2). */
#include <asm/unistd.h>
#include <linux/bpf.h>

#include "../../../bpf/include/perfgate.bpf.h"

char LICENSE[] SEC("license") = "GPL";

SEC("raw_tp/sys_enter")
int on_sys_enter(__u64 *args)
{
	if (args[1] == __NR_uname)
		bpf_perf_event_sample_enable();
	else if (args[1] == __NR_madvise)
		bpf_perf_event_sample_disable();
	return 0;
}
