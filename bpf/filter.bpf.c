// SPDX-License-Identifier: GPL-2.0-only
/* The bpf engine: the series' check, as an overflow filter. It also hides our own probes. */
#include "maps.h"

#define KERNEL_BIT (1ULL << 63)

/* The ABI's struct bpf_perf_event_data, whose header brings a second struct pt_regs. */
struct overflow {
	__u64 before_ip[16], ip, after_ip[4];
	__u64 period;
};

/* A trap leaves the thread in the kernel with no system call, at the probe or just after it. */
static __always_inline bool is_in_probe(const struct overflow *overflow, struct task_struct *task)
{
	const struct pt_regs *user;
	__u8 distance, code = 0;

	/* An event that counts every hit counts real ones, wherever they fall. */
	if (overflow->period <= 1)
		return false;
	if (task->utask && task->utask->active_uprobe)
		return gate_settings.probe_distances[task->utask->vaddr % PROBE_SLOTS] == 1;
	user = user_regs(task);
	if (!(overflow->ip & KERNEL_BIT) || user->orig_ax != -1)
		return false;
	distance = gate_settings.probe_distances[user->ip % PROBE_SLOTS];
	if (distance)
		bpf_probe_read_user(&code, sizeof(code), (void *)user->ip - (distance - 1));
	return code == INT3;
}

SEC("perf_event")
int perfgate_filter(const struct overflow *overflow)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *thread = thread_find(task);
	struct gate_word *word = gate_word();
	bool open = !word || (__s64)word->value + (thread ? thread->word : 0) <= 0;

	if (open && !(gate_settings.has_probes && is_in_probe(overflow, task)))
		return 1;
	count(COUNT_FILTER_DROPPED);
	return 0;
}
