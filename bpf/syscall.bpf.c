// SPDX-License-Identifier: GPL-2.0-only
/* The toggle for system calls. These run for every call on the machine, so they leave early. */
#include "window.h"

static __always_inline bool is_gated(__u64 nr)
{
	/* Or clang checks one copy of the number and indexes with another. */
	barrier_var(nr);
	return nr < MAX_SYSCALLS && settings.syscalls[nr];
}

SEC("?tp_btf/sys_enter")
int perfgate_sys_enter(__u64 *args)
{
	struct task_struct *task = bpf_get_current_task_btf();
	bool compat = task->thread_info.status & TS_COMPAT;
	struct thread_state *thread;

	if (!compat && !is_gated(args[1]))
		return 0;
	thread = window_opener(task);
	if (!thread)
		return 0;
	/* 32-bit calls are numbered differently. */
	if (compat)
		count(COUNT_COMPAT_SYSCALLS);
	else
		window_enter(thread, SPAN_SYSCALL);
	return 0;
}

SEC("?tp_btf/sys_exit")
int perfgate_sys_exit(__u64 *args)
{
	/* The kernel ignores the upper half. */
	int nr = (int)((struct pt_regs *)args[0])->orig_ax;
	struct thread_state *thread;

	/* rt_sigreturn leaves -1 in place of its number. */
	if (nr != -1 && !is_gated(nr) && !settings.kernel_functions)
		return 0;
	thread = thread_find(bpf_get_current_task_btf());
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
