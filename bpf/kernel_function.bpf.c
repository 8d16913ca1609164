// SPDX-License-Identifier: GPL-2.0-only
/*
 * Windows for kernel functions. A call in an interrupt nests within whatever
 * the thread was doing, so it is a window like any other. An exit is matched to
 * its entry by an address on the stack: a count would never recover from a miss.
 */
#include "values.h"

static __always_inline void enter(__u64 frame, void *context)
{
	struct thread_state *thread = window_opener(bpf_get_current_task_btf());

	if (!thread)
		return;
	if (thread->inside & SPAN_KERNEL) {
		/* A new call in the old one's frame means that the old one ended unseen. */
		if (frame != thread->kernel_frame)
			return;
		window_leave(thread, SPAN_KERNEL, COUNT_ABANDONED);
		count(COUNT_OVERRUN);
	}
	/* In this order, so that an interrupt in between leaves the frame alone. */
	if (!window_enter_at(thread, SPAN_KERNEL, place_of_copy(context)))
		return;
	barrier();
	thread->kernel_frame = frame;
}

static __always_inline void leave(__u64 frame)
{
	struct thread_state *thread = thread_find(bpf_get_current_task_btf());

	if (!thread || thread->kernel_frame != frame)
		return;
	thread->kernel_frame = 0;
	barrier();
	window_leave(thread, SPAN_KERNEL, COUNT_CLOSED);
}

/*
 * These two are never attached. The tool loads a copy of each for every function,
 * as fentry and fexit programs, whose contexts are the same trampoline frame.
 */
SEC("?model")
int perfgate_fentry(void *ctx)
{
	enter((__u64)ctx, ctx);
	return 0;
}

SEC("?model")
int perfgate_fexit(void *ctx)
{
	leave((__u64)ctx);
	return 0;
}

SEC("?model")
int perfgate_kprobe(struct pt_regs *regs)
{
	enter(regs_sp(regs), regs);
	return 0;
}

SEC("?model")
int perfgate_kreturn(struct pt_regs *regs)
{
	leave(sp_before_return(regs_sp(regs)));
	return 0;
}
