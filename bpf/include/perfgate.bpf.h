/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Open and shut a sample gate from your own BPF program. Include vmlinux.h or
 * <linux/bpf.h> first.
 *
 *	clang -target bpf -mcpu=v3 -O2 -g -I/usr/include/$(uname -m)-linux-gnu -c toggle.bpf.c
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

enum perfgate_label_kind {
	PERFGATE_LABEL_NUMBER = 0,
	PERFGATE_LABEL_USER_TEXT = 1,
	PERFGATE_LABEL_KERNEL_TEXT = 2,
};

struct perfgate_label {
	enum perfgate_label_kind kind;
	/* The number, or the text's address. */
	__u64 value;
};

int perfgate_toggle(int request);
int perfgate_toggle_labelled(int request, int kind, __u64 value);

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

static __always_inline struct perfgate_label perfgate_number(__s64 number)
{
	return (struct perfgate_label){ PERFGATE_LABEL_NUMBER, (__u64)number };
}

/* A C string of the current process. Up to 256 bytes are copied when the window opens. */
static __always_inline struct perfgate_label perfgate_user_text(const void *text)
{
	return (struct perfgate_label){ PERFGATE_LABEL_USER_TEXT, (__u64)text };
}

/* The same in the kernel's memory, which includes your program's stack, constants and maps. */
static __always_inline struct perfgate_label perfgate_kernel_text(const void *text)
{
	return (struct perfgate_label){ PERFGATE_LABEL_KERNEL_TEXT, (__u64)text };
}

/* Private. Only an object that gives labels has this function, by which perfgate knows it. */
static __attribute__((noinline, unused)) int perfgate__give_label(int request, int kind,
								  __u64 value)
{
	__u64 scalar;

	/* The verifier lets no pointer pass for a number, but does not follow one through a copy. */
	bpf_probe_read_kernel(&scalar, sizeof(scalar), &value);
	return perfgate_toggle_labelled(request, kind, scalar);
}

/* Like the two enables above. A window that is open already keeps the label that it has. */
static __always_inline void bpf_perf_event_sample_enable_labelled(struct perfgate_label label)
{
	perfgate__give_label(PERFGATE_ENABLE_THREAD, label.kind, label.value);
}

static __always_inline void bpf_perf_event_sample_enable_all_labelled(struct perfgate_label label)
{
	perfgate__give_label(PERFGATE_ENABLE_ALL, label.kind, label.value);
}

#ifndef PERFGATE_NO_DEFAULT_GATE

/*
 * A gate for any other loader: bind events to these two maps, and set the word to 1.
 * perfgate links its own toggles over these, and leaves the maps unused.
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

/* This gate has nowhere to keep a label. */
__weak int perfgate_toggle_labelled(int request, int kind __attribute__((unused)),
				    __u64 value __attribute__((unused)))
{
	return perfgate_toggle(request);
}

#endif
#endif
