/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Open and shut a sample gate from your own BPF program. Include vmlinux.h or
 * <linux/bpf.h> first.
 *
 *	clang -target bpf -mcpu=v3 -O2 -g -I/usr/include/x86_64-linux-gnu -c toggle.bpf.c
 *	perfgate record --bpf toggle.bpf.o -- ./app
 *
 * A window is open or shut, so a repeated call does nothing. No sequence of calls can
 * wrap the gate's word, or let a sample through while the switch is off.
 */
#ifndef PERFGATE_BPF_H
#define PERFGATE_BPF_H

#include <bpf/bpf_helpers.h>

/* Objects carry these numbers, so they never change. */
enum perfgate_request {
	PERFGATE_DISABLE_THREAD = 0,
	PERFGATE_ENABLE_THREAD = 1,
	PERFGATE_DISABLE_ALL = 2,
	PERFGATE_ENABLE_ALL = 3,
};

int perfgate_toggle(int request);

/* The current thread's window. --scope says whose samples it lets through. */
static __always_inline void bpf_perf_event_sample_enable(void)
{
	perfgate_toggle(PERFGATE_ENABLE_THREAD);
}

static __always_inline void bpf_perf_event_sample_disable(void)
{
	perfgate_toggle(PERFGATE_DISABLE_THREAD);
}

/* The one window that lets every thread's samples through. Any context may open or shut it. */
static __always_inline void bpf_perf_event_sample_enable_all(void)
{
	perfgate_toggle(PERFGATE_ENABLE_ALL);
}

static __always_inline void bpf_perf_event_sample_disable_all(void)
{
	perfgate_toggle(PERFGATE_DISABLE_ALL);
}

#ifndef PERFGATE_NO_DEFAULT_GATE

/*
 * A gate for any other loader: bind events to these two maps, and set the word to 1.
 * perfgate links its own perfgate_toggle() over this one, and leaves the maps unused.
 */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __s32);
} perfgate_word SEC(".maps") __weak;

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, __s32);
} perfgate_thread SEC(".maps") __weak;

__s32 perfgate_all_open __weak;

__weak int perfgate_toggle(int request)
{
	__s32 open = request & PERFGATE_ENABLE_THREAD, *word;
	__u32 index = 0;

	if (request & PERFGATE_DISABLE_ALL) {
		word = bpf_map_lookup_elem(&perfgate_word, &index);
		if (word)
			__sync_fetch_and_add(
				word, __sync_lock_test_and_set(&perfgate_all_open, open) - open);
		return 0;
	}
	word = bpf_task_storage_get(&perfgate_thread, bpf_get_current_task_btf(), NULL,
				    open ? BPF_LOCAL_STORAGE_GET_F_CREATE : 0);
	if (word)
		*word = -open;
	return 0;
}

#endif
#endif
