// SPDX-License-Identifier: GPL-2.0-only
/* Describe an event from its descriptor, which no system call does. */
#include "inspect.h"
#include "maps.h"
#include "pids.h"

struct event_facts inspected;
/* What tells an event from other files, as learnt from the last that was inspected. */
__u64 event_operations;

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct task_list);
} listed_tasks SEC(".maps");

static __always_inline struct file *file_at(__u64 fd)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	struct file **files = BPF_CORE_READ(task, files, fdt, fd);
	struct file *file;

	return bpf_probe_read_kernel(&file, sizeof(void *), files + fd) ? NULL : file;
}

static __always_inline int describe(struct file *file, int fd, struct event_facts *facts)
{
	struct perf_event *event = BPF_CORE_READ(file, private_data);
	bool per_task = BPF_CORE_READ(event, hw.target);
	const struct perf_event_attr___since_6_19 *newer_attr = (void *)&event->attr;
	struct perf_event_attr attr;

	/* The attribute's third version is ABI, and holds all that is needed. */
	if (bpf_core_read(&attr, PERF_ATTR_SIZE_VER2, &event->attr))
		return 1;

	*facts = (struct event_facts){
		.type = attr.type,
		.config = attr.config,
		.period_or_freq = attr.sample_period,
		.sample_type = attr.sample_type,
		.freq = attr.freq,
		.precise = attr.precise_ip,
		.lost = BPF_CORE_READ(event, lost_samples.counter),
		.cpu = BPF_CORE_READ(event, cpu),
		.aux = attr.aux_output || BPF_CORE_READ(event, pmu, setup_aux),
		.software = BPF_CORE_READ(event, pmu, task_ctx_nr) == perf_sw_context,
		.tracing = !!BPF_CORE_READ(event, tp_event),
		.id = BPF_CORE_READ(event, id),
		.fd = fd,
		.max_stack = BPF_CORE_READ(event, attr.sample_max_stack),
		.per_task = per_task,
		.inherit = per_task && attr.inherit,
		.signals = attr.sigtrap || BPF_CORE_READ(event, fasync) ||
			   BPF_CORE_READ(event, event_limit.counter) > 0,
		.overwrites = attr.write_backward,
		.excludes = attr.exclude_user || attr.exclude_kernel,
		.wakes_by_samples = attr.wakeup_events && !attr.watermark,
		.branch_call_stack = !!(attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK),
		.has_buffer = !!BPF_CORE_READ(event, rb),
		.has_program = !!BPF_CORE_READ(event, prog),
		/* The field is there for as long as a program stands in for the output handler. */
		.program_is_late = bpf_core_field_exists(event->orig_overflow_handler),
	};
	bpf_probe_read_kernel_str(facts->pmu, sizeof(facts->pmu), BPF_CORE_READ(event, pmu, name));
	bpf_core_read(&facts->mappings, sizeof(facts->mappings), &event->mmap_count);
	if (bpf_core_field_exists(newer_attr->defer_callchain))
		facts->defers_stacks = BPF_CORE_READ_BITFIELD_PROBED(newer_attr, defer_callchain);
	if (bpf_core_field_exists(event->cgrp))
		facts->cgroup = BPF_CORE_READ(event, cgrp, css.cgroup, kn, id);
	return 0;
}

/* Run by BPF_PROG_TEST_RUN, with one of the caller's perf event descriptors. */
SEC("raw_tp")
int perfgate_inspect(__u64 *args)
{
	struct file *file = file_at(args[0]);

	event_operations = (__u64)BPF_CORE_READ(file, f_op);
	return describe(file, (int)args[0], &inspected);
}

/* Describe all of a process's events, at a fraction of the cost of taking each. */
SEC("?iter/task_file")
int perfgate_list_events(struct bpf_iter__task_file *ctx)
{
	struct file *file = ctx->file;
	struct event_facts facts;

	if (!file || (__u64)BPF_CORE_READ(file, f_op) != event_operations)
		return 0;
	if (!describe(file, (int)ctx->fd, &facts))
		bpf_seq_write(ctx->meta->seq, &facts, sizeof(facts));
	return 0;
}

struct walk {
	struct perf_event *parent, *at;
	struct task_list *list;
};

static __always_inline void list_task(struct task_list *list, struct task_struct *task)
{
	struct task_ids ids = { task_id(task), task_id(BPF_CORE_READ(task, group_leader)) };

	/* One that has been reaped has no id. */
	if (ids.tid && ids.pid)
		list->items[list->count++ % MAX_LISTED_TASKS] = ids;
}

/* No lock is held, so each copy is checked for still being one. */
static long walk_step(__u32 step __attribute__((unused)), struct walk *walk)
{
	struct perf_event *event = walk->at;
	struct task_struct *first = BPF_CORE_READ(event, hw.target);
	struct task_struct *now = BPF_CORE_READ(event, ctx, task);
	void *next = BPF_CORE_READ(event, child_list.next);
	struct perf_event *copy = next - bpf_core_field_offset(event->child_list);

	/* Context switches swap copies between tasks, even as we walk. */
	list_task(walk->list, first);
	if (now != first)
		list_task(walk->list, now);
	walk->at = copy;
	walk->list->complete = copy == walk->parent;
	return copy == walk->parent || copy == event || BPF_CORE_READ(copy, parent) != walk->parent;
}

/* Run as perfgate_inspect is. */
SEC("?raw_tp")
int perfgate_list_tasks(__u64 *args)
{
	struct file *file = file_at(args[0]);
	struct perf_event *event = BPF_CORE_READ(file, private_data);
	__u32 index = 0;
	struct walk walk = { event, event, bpf_map_lookup_elem(&listed_tasks, &index) };

	if (!event || !walk.list)
		return 1;
	walk.list->count = 0;
	bpf_loop(2 * MAX_LISTED_TASKS, walk_step, &walk, 0);
	return 0;
}
