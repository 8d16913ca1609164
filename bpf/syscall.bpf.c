// SPDX-License-Identifier: GPL-2.0-only
/* Windows for system calls. These run for every call on the machine, so they leave early. */
#include "points.h"

static __always_inline const volatile struct syscall_job *job_of(__u64 nr)
{
	/* Or clang checks one copy of the number and indexes with another. */
	barrier_var(nr);
	return nr < MAX_SYSCALLS && gate_settings.syscalls[nr].used ? &gate_settings.syscalls[nr]
								    : NULL;
}

static __always_inline void *saved_registers(struct task_struct *task)
{
	return gate_settings.has_values ? user_regs(task) : NULL;
}

SEC("?tp_btf/sys_enter")
int perfgate_sys_enter(__u64 *args)
{
	struct task_struct *task = bpf_get_current_task_btf();
	bool compat = in_compat_syscall(task);
	const volatile struct syscall_job *job = job_of(args[1]);
	struct thread_state *thread;
	struct place place;

	/* 32-bit calls are numbered differently. */
	if (compat && window_opener(task))
		count(COUNT_COMPAT_SYSCALLS);
	if (compat || !job)
		return 0;
	place = place_at(saved_registers(task), job->entry_readings);
	points_hit(job->entry_points, place);
	thread = job->gated ? window_opener(task) : NULL;
	if (thread)
		window_enter_at(thread, SPAN_SYSCALL, place);
	return 0;
}

SEC("?tp_btf/sys_exit")
int perfgate_sys_exit(__u64 *args)
{
	/* The kernel ignores the upper half. */
	int nr = (int)regs_syscall_nr((struct pt_regs *)args[0]);
	const volatile struct syscall_job *job = job_of(nr);
	struct task_struct *task;
	struct thread_state *thread;

	/* rt_sigreturn leaves -1 in place of its number. */
	if (nr != -1 && !job && !gate_settings.kernel_functions)
		return 0;
	task = bpf_get_current_task_btf();
	if (job && !in_compat_syscall(task))
		points_hit(job->return_points, place_at((void *)args[0], job->return_readings));
	thread = thread_find(task);
	if (!thread)
		return 0;
	/* When anyone attaches to a function, the kernel skips the fexit of calls under way. */
	if (thread->inside & SPAN_KERNEL) {
		thread->kernel_frame = 0;
		window_leave(thread, SPAN_KERNEL, COUNT_ABANDONED);
		count(COUNT_OVERRUN);
	}
	window_leave(thread, SPAN_SYSCALL, COUNT_CLOSED);
	return 0;
}

/*
 * These three are never attached. Where it can, the tool loads copies of them as fentry and
 * fexit programs of the calls' own functions, which costs other calls nothing.
 */
SEC("?model")
int perfgate_call_in(void *ctx __attribute__((unused)))
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *thread = window_opener(task);

	if (!thread)
		return 0;
	/* When anyone attaches to a function, the kernel skips the fexit of calls under way. */
	if (thread->inside & SPAN_SYSCALL) {
		window_leave(thread, SPAN_SYSCALL, COUNT_ABANDONED);
		count(COUNT_OVERRUN);
	}
	window_enter_at(thread, SPAN_SYSCALL, place_of_copy(saved_registers(task)));
	return 0;
}

SEC("?model")
int perfgate_call_out(void *ctx __attribute__((unused)))
{
	struct thread_state *thread = thread_find(bpf_get_current_task_btf());

	if (thread)
		window_leave(thread, SPAN_SYSCALL, COUNT_CLOSED);
	return 0;
}

SEC("?model")
int perfgate_call_32(void *ctx __attribute__((unused)))
{
	if (window_opener(bpf_get_current_task_btf()))
		count(COUNT_COMPAT_SYSCALLS);
	return 0;
}
