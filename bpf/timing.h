/* SPDX-License-Identifier: GPL-2.0-only */
/* How long windows last. Every one is counted here, and user space hears only of the kept. */
#ifndef PERFGATE_BPF_TIMING_H
#define PERFGATE_BPF_TIMING_H

#include "labels.h"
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

/* How long it has ever waited for a CPU while it could run. */
static __always_inline __u64 task_waited_ns(struct task_struct *task)
{
	return bpf_core_field_exists(task->sched_info.run_delay) ? task->sched_info.run_delay
								 : WAIT_UNKNOWN;
}

static __always_inline __u64 waited_during(const struct window *window, struct task_struct *owner)
{
	if (window->waited_before == WAIT_UNKNOWN)
		return WAIT_UNKNOWN;
	return task_waited_ns(owner) - window->waited_before;
}

/*
 * Returns WINDOW_TYPICAL for one of each N calls on a CPU. Its place among the N changes
 * each time, or a program that repeats itself might always show the same kind of call.
 */
static __always_inline __u64 timing_choose_typical(void)
{
	__u32 index = COUNT_TYPICAL_CANDIDATES, every = gate_settings.typical;
	__u64 *candidates = every ? bpf_map_lookup_elem(&gate_counters, &index) : NULL;
	__u64 number, hash;

	if (!candidates)
		return 0;
	number = __sync_fetch_and_add(candidates, 1);
	hash = number / every +
	       ((__u64)(gate_settings.typical_seed + bpf_get_smp_processor_id()) << 32);
	for (int round = 0; round < 2; round++)
		hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
	return (hash >> 32) % every == number % every ? WINDOW_TYPICAL : 0;
}

/* Complete the record of @window, which the current thread ends at @now. True if that owns it. */
static __always_inline bool record_end(struct window_record *record, const struct window *window,
				       __u64 now, enum counter outcome)
{
	struct task_struct *task = bpf_get_current_task_btf();

	record->end = now;
	record->abandoned = outcome != COUNT_CLOSED;
	if (!gate_settings.timed || ids_of(task) != record->owner)
		return false;
	record->waited_ns = waited_during(window, task);
	return true;
}

static __always_inline bool timing_keeps(__u64 state, __u64 end)
{
	return end - window_start(state) >= gate_settings.slower_than || (state & WINDOW_TYPICAL);
}

/* A record in the ring, to be filled in and submitted, or NULL if that is full. @label may be NULL. */
static __always_inline struct window_record *timing_reserve(const struct label *label)
{
	struct labelled_record *sent = bpf_ringbuf_reserve(
		&gate_slow, gate_settings.labelled ? sizeof(*sent) : sizeof(sent->record), 0);

	if (!sent) {
		count(COUNT_RECORDS_LOST);
		return NULL;
	}
	if (gate_settings.labelled)
		label_copy(&sent->label, label);
	return &sent->record;
}

static __always_inline void timing_submit(struct window_record *record, bool by_owner)
{
	if (by_owner)
		bpf_get_current_comm(record->thread, sizeof(record->thread));
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
}

/* @label may be NULL. Not inlined, so that the verifier merges its paths at the end. */
static __noinline __attribute__((unused)) int timing_report(const struct window_record *record,
							    const struct label *label)
{
	struct window_record *sent;

	if (!timing_keeps(record->state, record->end))
		return 0;
	sent = timing_reserve(label);
	if (!sent)
		return 0;
	*sent = *record;
	timing_submit(sent, ids_of(bpf_get_current_task_btf()) == record->owner);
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
