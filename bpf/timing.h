/* SPDX-License-Identifier: GPL-2.0-only */
/* How long windows last. Every one is counted here, and user space hears only of the slow. */
#ifndef PERFGATE_BPF_TIMING_H
#define PERFGATE_BPF_TIMING_H

#include "pids.h"
#include "shared/durations.h"

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 4096);
} gate_slow SEC(".maps") __weak;

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct durations);
} gate_durations SEC(".maps") __weak;

static __always_inline __u64 timing_now(void)
{
	return gate_settings.timed ? bpf_ktime_get_ns() : 0;
}

/* Its process and thread ids, as perf's samples have them. */
static __always_inline __u64 ids_of(struct task_struct *task)
{
	__u32 level = gate_state.pid_level;

	if (!level)
		return (__u64)task->tgid << 32 | task->pid;
	return (__u64)id_at(task->group_leader, level) << 32 | id_at(task, level);
}

static __always_inline struct window_record record_of(const struct window *window, __u64 state,
						      enum opener opener)
{
	return (struct window_record){ .state = state, .owner = window->owner, .opener = opener };
}

/* Not inlined, so that the verifier merges its paths at the end. */
static __noinline __attribute__((unused)) int timing_report(struct window_record *record)
{
	if (record->end - window_start(record->state) < gate_settings.slower_than)
		return 0;
	if (ids_of(bpf_get_current_task_btf()) == record->owner)
		bpf_get_current_comm(record->thread, sizeof(record->thread));
	if (bpf_ringbuf_output(&gate_slow, record, sizeof(*record), BPF_RB_NO_WAKEUP))
		count(COUNT_RECORDS_LOST);
	return 0;
}

static __noinline __attribute__((unused)) int timing_count(__u64 duration)
{
	__u32 index = 0;
	struct durations *durations = bpf_map_lookup_elem(&gate_durations, &index);

	if (durations)
		__sync_fetch_and_add(&durations->buckets[duration_bucket(duration)], 1);
	return 0;
}

#endif
