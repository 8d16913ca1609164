// SPDX-License-Identifier: GPL-2.0-only
/* Who may open a window, and what fork, exec and exit do to one. */
#include "calls.h"
#include "cpu_time.h"
#include "globals.h"
#include "keyed.h"
#include "pids.h"
#include "task_list.h"

char LICENSE[] SEC("license") = "GPL";

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, MAX_TARGETS);
	__type(key, struct target_key);
	__type(value, __u8);
} targets SEC(".maps");

#define PF_EXITING 4
#define BINPRM_FLAGS_ENFORCE_NONDUMP 1
#define SIGTRAP 5
#define FATAL_SIGNAL_MASK 0x7f
#define MAX_GENERATIONS 64

__u8 role_to_mark, marks_descendants;
__u32 newly_marked;
struct task_census task_census;
/* The last that COUNT_PRIVILEGED_EXECS counted. */
char privileged_program[16];

/* A new task's parent and the iterator that marks tasks may both come here. */
static __always_inline void give_role(struct task_struct *task, struct thread_state *thread,
				      __u8 role)
{
	if (role == ROLE_RECORDED && thread->role != role)
		task_list_join(task);
	thread->role = role;
	if (gate_settings.selects_tasks && role == ROLE_RECORDED &&
	    !__sync_lock_test_and_set(&thread->is_selected, 1))
		__sync_fetch_and_add(&thread->word, -BYSTANDER_BIAS);
}

static __always_inline void inherit_window(struct thread_state *child,
					   struct task_struct *child_task,
					   const struct thread_state *parent, enum opener opener)
{
	const struct label *label = task_label(bpf_get_current_task_btf(), opener, false);
	struct label *copy = label ? task_label(child_task, opener, true) : NULL;

	if (copy)
		label_copy(copy, label);
	if (gate_settings.timed)
		child->windows[opener].owner = ids_of(child_task);
	child->windows[opener].waited_before = WAIT_UNKNOWN;
	child->windows[opener].state = parent->windows[opener].state | WINDOW_INHERITED;
	word_add(child, -1);
}

static __always_inline bool has_other_openers(void)
{
	return gate_settings.nr_pairs || gate_settings.app || gate_settings.user_program;
}

/* At an exec or an exit. */
static __always_inline void abandon_other_windows(struct thread_state *thread, bool process_ends)
{
	calls_end(thread);
	if (!has_other_openers())
		return;
	for (int opener = OPENER_SPANS + 1; opener < NR_OPENERS; opener++)
		if (opener != OPENER_UNDER)
			window_close(thread, opener, COUNT_ABANDONED);
	keyed_abandon_all(thread, process_ends);
	for (int point = 0; point < MAX_POINTS; point++)
		thread->call_sp[point] = 0;
	thread->app_depth = 0;
}

/* Not sched_process_fork, which misses io_uring's threads. */
SEC("?tp_btf/task_newtask")
int perfgate_fork(__u64 *args)
{
	struct task_struct *parent_task = bpf_get_current_task_btf(), *child_task = (void *)args[0];
	struct thread_state *parent = thread_find(parent_task), *child;

	if (!parent || (parent->role == ROLE_RECORDED && !gate_settings.follow_children))
		return 0;
	if (parent->role == ROLE_RECORDED)
		count(COUNT_BIRTHS);
	child = thread_create(child_task);
	if (!child)
		return 0;
	give_role(child_task, child, parent->role);
	/* A new thread has a new stack, and will never return from the call. */
	if (child_task->tgid == parent_task->tgid)
		return 0;
	child->signal_stack = parent->signal_stack;
	if (parent->inside & SPAN_FUNCTION) {
		child->inside = SPAN_FUNCTION;
		/* Nor will a process that is given a stack, as by posix_spawn(). */
		child->entry_sp = regs_sp(user_regs(child_task)) == regs_sp(user_regs(parent_task))
					  ? parent->entry_sp
					  : NEVER_RETURNS;
		child->return_address = parent->return_address;
		inherit_window(child, child_task, parent, OPENER_SPANS);
	}
	if (!has_other_openers())
		return 0;
	for (int opener = OPENER_SPANS + 1; opener < NR_OPENERS; opener++)
		if (opener != OPENER_UNDER && parent->windows[opener].state)
			inherit_window(child, child_task, parent, opener);
	for (int point = 0; point < MAX_POINTS; point++)
		child->call_sp[point] = parent->call_sp[point];
	child->app_depth = parent->app_depth;
	return 0;
}

static __always_inline bool has_events(struct task_struct *task)
{
	struct task_struct___before_6_2 *older = (void *)task;

	if (bpf_core_field_exists(task->perf_event_ctxp))
		return BPF_CORE_READ(task, perf_event_ctxp);
	return BPF_CORE_READ(older, perf_event_ctxp[0]) || BPF_CORE_READ(older, perf_event_ctxp[1]);
}

/* The kernel takes a task's events away at an exec that leaves it undumpable. */
static __always_inline void note_lost_events(struct task_struct *task, struct linux_binprm *exec)
{
	bool privileged = BPF_CORE_READ_BITFIELD_PROBED(exec, secureexec) ||
			  BPF_CORE_READ(exec, per_clear) ||
			  (BPF_CORE_READ(exec, interp_flags) & BINPRM_FLAGS_ENFORCE_NONDUMP);

	if (!privileged || has_events(task))
		return;
	count(COUNT_PRIVILEGED_EXECS);
	bpf_get_current_comm(privileged_program, sizeof(privileged_program));
}

SEC("?tp_btf/sched_process_exec")
int perfgate_exec(__u64 *args)
{
	struct thread_state *thread = thread_find((void *)args[0]);

	if (!thread)
		return 0;
	if (thread->role == ROLE_STARTING) {
		thread->role = ROLE_RECORDED;
		task_list_join((void *)args[0]);
		__sync_fetch_and_add(&thread->word, -SHUT_BIAS);
	}
	if (thread->role == ROLE_RECORDED)
		note_lost_events((void *)args[0], (void *)args[2]);
	/* The call's number is rewritten by now, so its exit would not be recognised. */
	window_leave(thread, SPAN_SYSCALL, COUNT_CLOSED);
	window_leave(thread, SPAN_FUNCTION, COUNT_ABANDONED);
	abandon_other_windows(thread, true);
	return 0;
}

SEC("?tp_btf/sched_process_exit")
int perfgate_exit(__u64 *args)
{
	struct task_struct *task = (void *)args[0];
	struct thread_state *thread = thread_find(task);

	if (gate_settings.has_probes && (task->exit_code & FATAL_SIGNAL_MASK) == SIGTRAP &&
	    task->pid == task->tgid &&
	    (thread ? thread->role == ROLE_RECORDED : gate_settings.system_wide))
		count(COUNT_TRAP_DEATHS);
	if (!thread)
		return 0;
	collect_cpu_time(task, thread);
	if (thread->role == ROLE_RECORDED)
		task_list_leave();
	/* Nothing would close a window in what is left of its exit. */
	thread->role = ROLE_EXCLUDED;
	abandon_other_windows(thread, !BPF_CORE_READ(task, signal, live.counter));
	if ((thread->inside & SPAN_FUNCTION) && call_was_left(task, thread, user_regs(task)))
		window_overrun(thread);
	/* A gated system call that is not the present one has lost its fexit. */
	if ((thread->inside & SPAN_SYSCALL) &&
	    !gate_settings.syscalls[regs_syscall_nr(user_regs(task)) & (MAX_SYSCALLS - 1)].gated)
		count(COUNT_OVERRUN);
	window_leave(thread, SPAN_FUNCTION | SPAN_SYSCALL | SPAN_KERNEL, COUNT_ABANDONED);
	return 0;
}

/* Is @task named in targets, by its id in the caller's pid namespace? */
static __always_inline bool is_target(struct task_struct *task, bool whole_process)
{
	struct target_key key = { .id = task_id(task), .whole_process = whole_process };

	return bpf_map_lookup_elem(&targets, &key);
}

/* perfgate's own children are no target's, even if it descends from one. */
static __always_inline bool descends_from_target(struct task_struct *task)
{
	int self = bpf_get_current_task_btf()->tgid;

	for (int generation = 0; generation < MAX_GENERATIONS; generation++) {
		task = BPF_CORE_READ(task, real_parent, group_leader);
		if (BPF_CORE_READ(task, tgid) == self || !BPF_CORE_READ(task, tgid))
			return false;
		if (is_target(task, true))
			return true;
	}
	return false;
}

/* User space reaches a task's storage only by pidfd, which before 6.9 no thread has. */
SEC("?iter/task")
int perfgate_mark(struct bpf_iter__task *ctx)
{
	struct task_struct *task = ctx->task;
	struct thread_state *thread;

	if (!task || !(is_target(task, false) || is_target(task->group_leader, true) ||
		       (marks_descendants && descends_from_target(task))))
		return 0;
	thread = thread_create(task);
	if (thread && thread->role == ROLE_NONE) {
		/* Before it has its role, so that its past does not count. */
		collect_cpu_time(task, thread);
		give_role(task, thread, role_to_mark);
		newly_marked++;
	}
	return 0;
}

SEC("?iter/task")
int perfgate_census(struct bpf_iter__task *ctx)
{
	struct task_struct *task = ctx->task;
	const struct thread_state *thread = task ? thread_find(task) : NULL;

	if (!thread || thread->role != ROLE_RECORDED || (task->flags & PF_EXITING))
		return 0;
	task_census.living++;
	task_census.cloning += is_starting_a_task(task, user_regs(task));
	task_census.in_vfork += !!BPF_CORE_READ(task, vfork_done);
	return 0;
}
