// SPDX-License-Identifier: GPL-2.0-only
/*
 * The gate's check, at the top of the two functions that write an overflow's
 * sample. Nothing is written to a perf_event: replacing its overflow_handler
 * would mean keeping it alive, to put the handler back.
 */
#include "perfgate.h"

#include <linux/bpf_local_storage.h>
#include <linux/ftrace.h>
#include <linux/mutex.h>
#include <linux/slab.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
#define ftrace_regs_get_argument(fregs, n) regs_get_kernel_argument(&(fregs)->regs, n)
#define ftrace_regs_set_instruction_pointer ftrace_instruction_pointer_set
#endif

/* 128 KiB, and under one event for each bucket with 10,000 bound. */
#define TABLE_BITS 14

/* Each bucket ends with this. No event has id 0, so a search that hits need not test for the end. */
static struct perfgate_binding end;
static struct perfgate_binding __rcu *buckets[1 << TABLE_BITS];
static unsigned long nr_bindings;
/* For changes to those two, to a gate's bindings and to the hook's registration. */
static DEFINE_MUTEX(bindings_mutex);

/* Ids count up, so their lowest bits spread as well as any hash. */
static __always_inline struct perfgate_binding __rcu **bucket_of(u64 event_id)
{
	return &buckets[event_id % ARRAY_SIZE(buckets)];
}

static __always_inline struct perfgate_binding *follow(struct perfgate_binding __rcu **link)
{
	return rcu_dereference_sched_check(*link, lockdep_is_held(&bindings_mutex));
}

static __always_inline bool find_binding(u64 event_id, struct perfgate_binding **binding)
{
	*binding = follow(bucket_of(event_id));
	while (unlikely((*binding)->event_id != event_id)) {
		if (*binding == &end)
			return false;
		*binding = follow(&(*binding)->next_in_bucket);
	}
	return true;
}

/* The kernel's own lookup is not exported by every version. A task has few values. */
static __always_inline s32 thread_word(const struct perfgate_words *words)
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

		/* It is only compared, and never followed. */
		if (likely((void __force *)data_race(value->smap) == words->task_key))
			return atomic_read((atomic_t *)value->data);
	}
	return 0;
}

static __always_inline bool drops(const struct perf_event *event)
{
	struct perfgate_binding *binding;

	/* A child holds a reference on its parent, which has no parent itself. */
	if (!find_binding((event->parent ?: event)->id, &binding))
		return false;

	if ((s64)atomic_read(binding->words.sample_disable) + thread_word(&binding->words) <= 0)
		return false;

	atomic64_inc(&binding->dropped);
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
	/* Overflows run with preemption disabled, which RCU waits for. */
	if (drops((struct perf_event *)ftrace_regs_get_argument(fregs, 0)))
		ftrace_regs_set_instruction_pointer(fregs, (unsigned long)skip_output);
}

/* PERMANENT, or kernel.ftrace_enabled=0 would open every gate in silence. */
static struct ftrace_ops hook = {
	.func = check_gate,
	.flags = FTRACE_OPS_FL_IPMODIFY | FTRACE_OPS_FL_PERMANENT,
};

int perfgate_hook_add(struct perfgate_gate *gate, u64 event_id)
{
	struct perfgate_binding *binding = kmalloc(sizeof(*binding), GFP_KERNEL_ACCOUNT);
	struct perfgate_binding *earlier;
	int err = 0;

	if (!binding)
		return -ENOMEM;
	*binding = (struct perfgate_binding){ .event_id = event_id, .words = gate->words };

	mutex_lock(&bindings_mutex);
	if (find_binding(event_id, &earlier))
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
		RCU_INIT_POINTER(binding->next_in_bucket, follow(bucket_of(event_id)));
		rcu_assign_pointer(*bucket_of(event_id), binding);
		nr_bindings++;
	}
	mutex_unlock(&bindings_mutex);
	return err;
}

u64 perfgate_hook_dropped(const struct perfgate_gate *gate)
{
	const struct perfgate_binding *binding;
	u64 sum = 0;

	mutex_lock(&bindings_mutex);
	for (binding = gate->bindings; binding; binding = binding->next)
		sum += atomic64_read(&binding->dropped);
	mutex_unlock(&bindings_mutex);
	return sum;
}

void perfgate_hook_remove(struct perfgate_gate *gate)
{
	struct perfgate_binding *binding;

	mutex_lock(&bindings_mutex);
	for (binding = gate->bindings; binding; binding = binding->next) {
		struct perfgate_binding __rcu **link = bucket_of(binding->event_id);

		while (follow(link) != binding)
			link = &follow(link)->next_in_bucket;
		rcu_assign_pointer(*link, follow(&binding->next_in_bucket));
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

	for (i = 0; i < ARRAY_SIZE(buckets); i++)
		RCU_INIT_POINTER(buckets[i], &end);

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
