// SPDX-License-Identifier: GPL-2.0-only
/* The toggle for user functions. An exit is matched to its entry by the stack pointer. */
#include "window.h"

static __always_inline void enter(__u64 sp, bool may_loop)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *thread = window_opener(task);

	if (!thread)
		return;
	if (thread->inside & SPAN_FUNCTION) {
		/* A new call in the old one's place means that the old one is over. */
		if (!call_is_over(task, thread, may_loop ? sp : sp + 1))
			return;
		window_overrun(thread);
	}
	thread->entry_sp = sp;
	count(COUNT_UNFINISHED);
	window_enter(thread, SPAN_FUNCTION);
}

static __always_inline void leave(__u64 sp)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *thread = thread_find(task);

	if (!thread || !(thread->inside & SPAN_FUNCTION))
		return;
	if (sp == thread->entry_sp) {
		window_leave(thread, SPAN_FUNCTION, COUNT_CLOSED);
		count_by(COUNT_UNFINISHED, -1);
	} else if (call_is_over(task, thread, sp)) {
		window_overrun(thread);
	}
}

SEC("?uprobe")
int perfgate_entry(struct pt_regs *regs)
{
	enter(regs->sp, false);
	return 0;
}

/* The entry of a function that jumps back to its own first instruction. */
SEC("?uprobe")
int perfgate_loop(struct pt_regs *regs)
{
	enter(regs->sp, true);
	return 0;
}

SEC("?uprobe")
int perfgate_return(struct pt_regs *regs)
{
	leave(regs->sp);
	return 0;
}

/* A function that is one ret: two probes at one address would run in no known order. */
SEC("?uprobe")
int perfgate_empty(struct pt_regs *regs)
{
	enter(regs->sp, false);
	leave(regs->sp);
	return 0;
}
