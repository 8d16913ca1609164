// SPDX-License-Identifier: GPL-2.0-only
/* Looking up generated code for jit:NAME, and following processes through fork, exec and exit. */
#include "arch_jit.h"
#include "walk/jit.h"

#define REPORT_INTERVAL_NS 1000000000

struct jit_state jit_state;

static __always_inline const struct jit_page *find_page(__u64 space, __u64 page)
{
	struct jit_key key = { page, space };

	return bpf_map_lookup_elem(&walk_jit_pages, &key);
}

static __always_inline const struct jit_page *page_at(const struct jit_space *space, __u64 address)
{
	const struct jit_page *page = find_page(space->number, address / JIT_PAGE_SIZE);

	if (!page && space->parent && !find_page(space->number, JIT_COPIED_PAGE))
		return find_page(space->parent, address / JIT_PAGE_SIZE);
	return page;
}

__noinline int find_jit_mark(__u64 address, __u32 pid)
{
	struct jit_space *space = bpf_map_lookup_elem(&walk_jit_pids, &pid);
	const struct jit_page *page;
	struct inode *map;
	__u64 now;

	if (!space) {
		jit_begin_space(bpf_get_current_task_btf(), 0, JIT_EVENT_UNLISTED);
		return JIT_UNLISTED;
	}
	/* A line that has not been read yet may have given this address to other code. */
	map = (struct inode *)space->inode;
	if (map && (__u64)BPF_CORE_READ(map, i_size) > space->read_size)
		return JIT_UNLISTED;
	page = page_at(space, address);
	if (page)
		return page->marks[address % JIT_PAGE_SIZE / 4] >> (address % 4 * 2) & MARK_BITS;
	/* The process may have changed its root since the tool looked for its map. */
	now = bpf_ktime_get_ns();
	if (now - space->reported_ns > REPORT_INTERVAL_NS) {
		space->reported_ns = now;
		jit_report(bpf_get_current_task_btf(), space, JIT_EVENT_UNLISTED);
	}
	return JIT_UNLISTED;
}

static __always_inline bool is_stub(__u64 address, __u32 pid)
{
	const struct jit_space *space = bpf_map_lookup_elem(&walk_jit_pids, &pid);
	const struct jit_page *page = space ? page_at(space, address) : NULL;

	return page && page->is_stub[address % JIT_PAGE_SIZE / 8] >> address % 8 & 1;
}

/* A frame's lowest word may be a return address left by an earlier call, so that alone shows nothing. */
__noinline int find_hidden_jit_mark(__u64 ip, __u64 link, __u64 fp, __u32 pid)
{
	__u64 caller = find_return_address(link);

	if (!caller || (is_stub(ip, pid) ? is_v8_stub_frame(fp) : !is_outside_v8_frame(ip)))
		return JIT_OTHER;
	return find_jit_mark(caller - 1, pid);
}

SEC("?raw_tp")
int perfgate_jit_progress(struct jit_progress *progress)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct file **files = BPF_CORE_READ(task, files, fdt, fd), *file;
	__u32 pid = progress->pid;
	struct jit_space *space = bpf_map_lookup_elem(&walk_jit_pids, &pid);

	if (!space || space->number != progress->space ||
	    bpf_probe_read_kernel(&file, sizeof(void *), files + progress->fd))
		return 0;
	space->read_size = progress->read_size;
	space->inode = (__u64)BPF_CORE_READ(file, f_inode);
	return 0;
}

static __always_inline struct jit_space *space_of(struct task_struct *task)
{
	__u32 pid = jit_pid(task);

	return bpf_map_lookup_elem(&walk_jit_pids, &pid);
}

SEC("?tp_btf/sched_process_fork")
int perfgate_jit_fork(__u64 *args)
{
	struct task_struct *parent = (void *)args[0], *child = (void *)args[1];
	const struct jit_space *space = child->tgid != parent->tgid ? space_of(parent) : NULL;

	if (space && gate_settings.follow_children)
		jit_begin_space(child, space->number, JIT_EVENT_FORK);
	return 0;
}

SEC("?tp_btf/sched_process_exec")
int perfgate_jit_exec(__u64 *args)
{
	struct task_struct *task = (void *)args[0];

	if (space_of(task))
		jit_begin_space(task, 0, JIT_EVENT_EXEC);
	return 0;
}

SEC("?tp_btf/sched_process_exit")
int perfgate_jit_exit(__u64 *args)
{
	struct task_struct *task = (void *)args[0];
	const struct jit_space *space = task->signal->live.counter ? NULL : space_of(task);
	__u32 pid = jit_pid(task);

	if (!space)
		return 0;
	jit_report(task, space, JIT_EVENT_EXIT);
	bpf_map_delete_elem(&walk_jit_pids, &pid);
	return 0;
}
