/* SPDX-License-Identifier: GPL-2.0-only */
/* The maps of jit:NAME, which the filter shares with the hooks on fork, exec and exit. */
#ifndef PERFGATE_BPF_WALK_JIT_H
#define PERFGATE_BPF_WALK_JIT_H

#include "../pids.h"
#include "../shared/jit.h"
#include "arch_walk.h"

/* The tool gives these their sizes, if it needs them. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, 1);
	__type(key, struct jit_key);
	__type(value, struct jit_page);
} walk_jit_pages SEC(".maps") __weak;

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct jit_space);
} walk_jit_pids SEC(".maps") __weak;

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1);
} walk_jit_events SEC(".maps") __weak;

extern struct jit_state jit_state;

/* 0 if the process is outside perfgate's pid namespace. */
static __always_inline __u32 jit_pid(struct task_struct *task)
{
	return id_at(task->group_leader, gate_state.pid_level);
}

static __always_inline long jit_report(struct task_struct *task, const struct jit_space *space,
				       enum jit_event_kind kind)
{
	struct task_struct *leader = task->group_leader;
	struct jit_event event = {
		.space = space->number,
		.parent_space = space->parent,
		.time_ns = bpf_ktime_get_boot_ns(),
		.pid = jit_pid(task),
		.own_pid = id_at(leader, BPF_CORE_READ(leader, thread_pid, level)),
		.kind = kind,
	};

	return bpf_ringbuf_output(&walk_jit_events, &event, sizeof(event), 0);
}

/* If the event is lost, the first sample in generated code reports the space again. */
static __always_inline void jit_begin_space(struct task_struct *task, __u64 parent,
					    enum jit_event_kind kind)
{
	struct jit_space space = { .number = __sync_add_and_fetch(&jit_state.last_space, 1),
				   .parent = parent };
	__u32 pid = jit_pid(task);
	bool is_new = kind == JIT_EVENT_UNLISTED;

	if (!pid)
		return;
	if (!bpf_map_update_elem(&walk_jit_pids, &pid, &space, is_new ? BPF_NOEXIST : BPF_ANY))
		jit_report(task, &space, kind);
	else if (!bpf_map_lookup_elem(&walk_jit_pids, &pid))
		__sync_fetch_and_add(&jit_state.refusals, 1);
}

/* Returns what the perf map of the current process, @pid, says of @address, as an enum jit_mark. */
int find_jit_mark(__u64 address, __u32 pid);
/*
 * Listed code at @ip that has no frame yet, or no more, hides its caller from a step by the frame
 * pointer. Returns that caller's enum jit_mark, or JIT_OTHER if none is hidden. @link is the link
 * register, or the stack pointer where there is none.
 */
int find_hidden_jit_mark(__u64 ip, __u64 link, __u64 fp, __u32 pid);

#endif
