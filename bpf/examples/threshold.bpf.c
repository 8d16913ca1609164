// SPDX-License-Identifier: GPL-2.0-only
/* Sample every recorded thread while more than two threads on the machine wait in flock(2). */
#include <linux/bpf.h>
#include <asm/unistd.h>
#include <perfgate.bpf.h>

#define THRESHOLD 2

char LICENSE[] SEC("license") = "GPL";

/* A call that was under way when we attached must not be counted out. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 65536);
	__type(key, __u64);
	__type(value, __u8);
} waiters SEC(".maps");

int waiting;

static void count(int change)
{
	__sync_fetch_and_add(&waiting, change);
	/* Twice, in case another CPU's change overtakes this one. */
	for (int i = 0; i < 2; i++) {
		if (*(volatile int *)&waiting > THRESHOLD)
			bpf_perf_event_sample_enable_all();
		else
			bpf_perf_event_sample_disable_all();
	}
}

SEC("tp_btf/sys_enter")
int wait_begins(__u64 *args)
{
	__u64 thread = bpf_get_current_pid_tgid();

	if (args[1] == __NR_flock &&
	    !bpf_map_update_elem(&waiters, &thread, &(__u8){ 1 }, BPF_NOEXIST))
		count(1);
	return 0;
}

SEC("tp_btf/sys_exit")
int call_ends(void *ctx __attribute__((unused)))
{
	__u64 thread = bpf_get_current_pid_tgid();

	if (bpf_map_lookup_elem(&waiters, &thread) && !bpf_map_delete_elem(&waiters, &thread))
		count(-1);
	return 0;
}
