// SPDX-License-Identifier: GPL-2.0-only
/*
 * The gate's check, at the top of the two functions that write an overflow's
 * sample. Nothing is written to a perf_event: replacing its overflow_handler
 * would mean keeping it alive, to put the handler back.
 */
#include "perfgate.h"

#include <linux/bpf_local_storage.h>
#include <linux/ftrace.h>
#include <linux/hashtable.h>
#include <linux/mutex.h>
#include <linux/slab.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
#define ftrace_regs_get_argument(fregs, n) regs_get_kernel_argument(&(fregs)->regs, n)
#define ftrace_regs_set_instruction_pointer ftrace_instruction_pointer_set
#endif

/* 128 KiB, and under one event for each bucket with 10,000 bound. */
#define TABLE_BITS 14

static DEFINE_HASHTABLE(bindings, TABLE_BITS);
static unsigned long nr_bindings;
/* For changes to those two, and to the hook's registration. */
static DEFINE_MUTEX(bindings_mutex);

/* Ids count up, so their lower half spreads as well as the whole, and hashes faster. */
static __always_inline u32 key_of(u64 event_id)
{
	return event_id;
}

static __always_inline struct perfgate_binding *find_binding(u64 event_id)
{
	struct perfgate_binding *binding;

	hash_for_each_possible_rcu(bindings, binding, node, key_of(event_id),
				   lockdep_is_held(&bindings_mutex))
		if (likely(binding->event_id == event_id))
			return binding;
	return NULL;
}

/* The kernel's own lookup is not exported by every version. A task has few values. */
static __always_inline s32 thread_word(const struct perfgate_check *check)
{
	struct bpf_local_storage *storage = rcu_dereference_sched(current->bpf_storage);
	struct hlist_node *node;

	if (!storage)
		return 0;

	/* hlist_for_each_entry_rcu() would test each entry for NULL twice. */
	for (node = rcu_dereference_sched(hlist_first_rcu(&storage->list)); node;
	     node = rcu_dereference_sched(hlist_next_rcu(node))) {
		struct bpf_local_storage_data *value =
			SDATA(hlist_entry(node, struct bpf_local_storage_elem, snode));

		if (likely(rcu_access_pointer(value->smap) == check->task_key))
			return atomic_read((atomic_t *)value->data);
	}
	return 0;
}

static __always_inline bool drops(const struct perf_event *event)
{
	/* A child holds a reference on its parent, which has no parent itself. */
	struct perfgate_binding *binding = find_binding((event->parent ?: event)->id);
	const struct perfgate_check *check;

	if (!binding)
		return false;

	check = &binding->check;
	if ((s64)atomic_read(check->sample_disable) + thread_word(check) <= 0)
		return false;

	/* On our architectures this is safe against NMIs. */
	this_cpu_inc(*check->dropped);
	return true;
}

/* Runs in place of the hooked function, and returns to its caller. */
static notrace void skip_output(void)
{
}

/* Runs in any context, NMI included. It calls nothing that is hooked, so it cannot recurse. */
static notrace void check_gate(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			       struct ftrace_regs *fregs)
{
	/* Inline, where a preemptible kernel's rcu_read_lock() is a call. RCU waits for both. */
	rcu_read_lock_sched_notrace();
	if (drops((struct perf_event *)ftrace_regs_get_argument(fregs, 0)))
		ftrace_regs_set_instruction_pointer(fregs, (unsigned long)skip_output);
	rcu_read_unlock_sched_notrace();
}

/* PERMANENT, or kernel.ftrace_enabled=0 would open every gate in silence. */
static struct ftrace_ops hook = {
	.func = check_gate,
	.flags = FTRACE_OPS_FL_IPMODIFY | FTRACE_OPS_FL_PERMANENT,
};

int perfgate_hook_add(struct perfgate_gate *gate, u64 event_id)
{
	struct perfgate_binding *binding = kmalloc(sizeof(*binding), GFP_KERNEL_ACCOUNT);
	int err = 0;

	if (!binding)
		return -ENOMEM;
	*binding = (struct perfgate_binding){ .event_id = event_id, .check = gate->check };

	mutex_lock(&bindings_mutex);
	if (find_binding(event_id))
		err = -EEXIST;
	else if (gate->nr_bindings == PERFGATE_MAX_EVENTS)
		err = -ENOSPC;
	else if (!nr_bindings)
		err = register_ftrace_function(&hook);
	if (err) {
		kfree(binding);
	} else {
		binding->next = gate->bindings;
		gate->bindings = binding;
		gate->nr_bindings++;
		hash_add_rcu(bindings, &binding->node, key_of(event_id));
		nr_bindings++;
	}
	mutex_unlock(&bindings_mutex);
	return err;
}

void perfgate_hook_remove(struct perfgate_gate *gate)
{
	struct perfgate_binding *binding;

	mutex_lock(&bindings_mutex);
	for (binding = gate->bindings; binding; binding = binding->next) {
		hash_del_rcu(&binding->node);
		if (!--nr_bindings)
			unregister_ftrace_function(&hook);
	}
	mutex_unlock(&bindings_mutex);
}

int __init perfgate_hook_init(void)
{
	/* Not const: ftrace parses a name in place. */
	char names[][32] = { "perf_event_output_forward", "perf_event_output_backward" };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(names); i++) {
		int err = ftrace_set_filter(&hook, (unsigned char *)names[i], strlen(names[i]), 0);

		if (err) {
			pr_err("ftrace cannot hook %s (%pe); use the bpf engine\n", names[i],
			       ERR_PTR(err));
			ftrace_free_filter(&hook);
			return err;
		}
	}
	return 0;
}

void perfgate_hook_exit(void)
{
	ftrace_free_filter(&hook);
}
