/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The gate's maps. They are weak, so that the linker keeps one of each, and their
 * names stay clear of those in a user's object.
 */
#ifndef PERFGATE_BPF_MAPS_H
#define PERFGATE_BPF_MAPS_H

#include <stdbool.h>
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_core_read.h>

#include "arch.h"
#include "kernel_types.h"
#include "shared/counters.h"
#include "shared/settings.h"
#include "shared/state.h"
#include "shared/threads.h"
#include "shared/word.h"

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct gate_word);
} sample_disable SEC(".maps") __weak;

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct thread_state);
} gate_threads SEC(".maps") __weak;

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, NR_COUNTERS);
	__type(key, __u32);
	__type(value, __u64);
} gate_counters SEC(".maps") __weak;

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_CGROUPS);
	__type(key, __u64);
	__type(value, __u8);
} gate_cgroups SEC(".maps") __weak;

extern const volatile struct settings gate_settings;
extern struct state gate_state;

static __always_inline struct gate_word *gate_word(void)
{
	__u32 index = 0;

	return bpf_map_lookup_elem(&sample_disable, &index);
}

static __always_inline struct pt_regs *user_regs(struct task_struct *task)
{
	return (void *)bpf_task_pt_regs(task);
}

static __always_inline struct thread_state *thread_find(struct task_struct *task)
{
	return bpf_task_storage_get(&gate_threads, task, NULL, 0);
}

static __always_inline void count_many(enum counter counter, __u64 amount)
{
	__u32 index = counter;
	__u64 *value = bpf_map_lookup_elem(&gate_counters, &index);

	/* Atomic although per CPU: uprobe programs can be preempted. */
	if (value)
		__sync_fetch_and_add(value, amount);
}

static __always_inline void count(enum counter counter)
{
	count_many(counter, 1);
}

static __always_inline struct thread_state *thread_create(struct task_struct *task)
{
	struct thread_state *thread;

	thread = bpf_task_storage_get(&gate_threads, task, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE);
	/* Of two CPUs that create it at once, one fails. */
	thread = thread ?: thread_find(task);
	if (!thread)
		count(COUNT_UNTRACKED);
	return thread;
}

#endif
