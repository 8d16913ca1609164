// SPDX-License-Identifier: GPL-2.0-only
/* Sample only inside write(2), as in the 2015 RFC. */
#include <linux/bpf.h>
#include <asm/unistd.h>
#include <perfgate.bpf.h>

char LICENSE[] SEC("license") = "GPL";

SEC("tp_btf/sys_enter")
int write_begins(__u64 *args)
{
	if (args[1] == __NR_write)
		bpf_perf_event_sample_enable();
	return 0;
}

/* After any other call the window is shut already, and this does nothing. */
SEC("tp_btf/sys_exit")
int call_ends(void *ctx __attribute__((unused)))
{
	bpf_perf_event_sample_disable();
	return 0;
}
