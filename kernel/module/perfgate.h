/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERFGATE_MODULE_H
#define PERFGATE_MODULE_H

#undef pr_fmt
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "perfgate needs Linux 6.1 or later"
#endif
#if !defined(CONFIG_PERF_EVENTS) || !defined(CONFIG_BPF_SYSCALL)
#error "perfgate needs CONFIG_PERF_EVENTS and CONFIG_BPF_SYSCALL"
#endif
#ifndef CONFIG_DYNAMIC_FTRACE_WITH_ARGS
#error "perfgate needs CONFIG_FUNCTION_TRACER and CONFIG_DYNAMIC_FTRACE, and on arm64 Linux 6.2; use the bpf engine"
#endif

#include <linux/bpf.h>
#include <linux/perf_event.h>

#include "arch.h"
#include "perfgate_abi.h"

/**
 * struct perfgate_words - where an overflow finds its verdict
 * @sample_disable: the word, inside the array
 * @task_key: the task map, or without one an address that no task's value has for its map
 */
struct perfgate_words {
	atomic_t *sample_disable;
	const void *task_key;
};

/**
 * struct perfgate_binding - one event of a gate
 * @next_in_bucket: of the hook's table
 * @event_id: ids are never reused, so the event may go first
 * @words: a copy of the gate's, which spares an overflow one more cache line
 * @dropped: overflows dropped, by the event and its children
 * @next: of the same gate
 */
struct perfgate_binding {
	struct perfgate_binding __rcu *next_in_bucket;
	u64 event_id;
	struct perfgate_words words;
	atomic64_t dropped;
	struct perfgate_binding *next;
};

/**
 * struct perfgate_gate - owned by its gate fd
 * @words: for each binding to copy
 * @bindings: a list, which grows under the hook's mutex and lasts as long as the gate
 * @nr_bindings: its length
 * @map: the array
 * @task_map: each thread's own word, or NULL
 * @rcu: frees the gate with its bindings, and releases the maps
 */
struct perfgate_gate {
	struct perfgate_words words;
	struct perfgate_binding *bindings;
	unsigned int nr_bindings;
	struct bpf_map *map;
	struct bpf_map *task_map;
	struct rcu_head rcu;
};

/* checks.c: the same refusals as the series, with the same errors. */
int perfgate_event_id(int event_fd, u64 *id);
struct bpf_map *perfgate_get_map(int fd, enum bpf_map_type type);

/* gate.c */
int perfgate_bind(const struct perfgate_bind *request);

/* hook.c */
int perfgate_hook_init(void);
void perfgate_hook_exit(void);
int perfgate_hook_add(struct perfgate_gate *gate, u64 event_id);
u64 perfgate_hook_dropped(const struct perfgate_gate *gate);
/* The hook may use @gate's bindings for one more RCU grace period. */
void perfgate_hook_remove(struct perfgate_gate *gate);

#endif
