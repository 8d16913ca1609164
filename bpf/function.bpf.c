// SPDX-License-Identifier: GPL-2.0-only
/* The toggle for user functions. An exit is matched to its entry by the stack pointer. */
#include "window.h"

#define INT3 0xcc
#define RETURN_ADDRESS sizeof(__u64)

static __always_inline struct thread_state *caller_inside(struct task_struct *task)
{
	struct thread_state *thread = thread_find(task);

	return thread && (thread->inside & SPAN_FUNCTION) ? thread : NULL;
}

static __always_inline void enter(struct task_struct *task, __u64 sp)
{
	struct thread_state *thread = window_opener(task);

	if (!thread)
		return;
	if (thread->inside & SPAN_FUNCTION) {
		/* A new call in the old one's place means that the old one is over. */
		if (!call_is_over(task, thread, settings.entries_repeat ? sp : sp + 1))
			return;
		window_overrun(thread);
	}
	thread->entry_sp = sp;
	thread->signal_stack = (struct signal_stack){ task->sas_ss_sp, task->sas_ss_size };
	window_enter(thread, SPAN_FUNCTION);
}

/* @sp is the stack pointer once the probed return is over. */
static __always_inline void leave(struct task_struct *task, __u64 sp)
{
	struct thread_state *thread = caller_inside(task);

	if (!thread)
		return;
	if (sp == thread->entry_sp + RETURN_ADDRESS)
		window_leave(thread, SPAN_FUNCTION, COUNT_CLOSED);
	else if (call_is_over(task, thread, sp))
		window_overrun(thread);
}

static __always_inline void land(struct task_struct *task, __u64 sp)
{
	struct thread_state *thread = caller_inside(task);

	if (thread && call_is_over(task, thread, sp))
		window_leave(thread, SPAN_FUNCTION, COUNT_CLOSED);
}

/* Probes pass over the long nops that the kernel refuses or rewrites. */
static __always_inline bool is_probed(__u64 address)
{
	for (int i = 0; i <= MAX_SKIPPED_NOPS; i++) {
		__u32 code = 0;

		bpf_probe_read_user(&code, sizeof(code), (void *)address);
		if ((__u8)code == INT3)
			return true;
		address += skipped_nop_length(code);
	}
	return false;
}

/* Unless a probe waits where the call returns to, this is the last that we see of it. */
static __always_inline void leap(struct task_struct *task, __u64 sp)
{
	struct thread_state *thread = caller_inside(task);
	__u64 return_address = 0;

	if (!thread || sp != thread->entry_sp)
		return;
	bpf_probe_read_user(&return_address, sizeof(return_address), (void *)sp);
	if (is_probed(return_address))
		return;
	window_leave(thread, SPAN_FUNCTION, COUNT_CLOSED);
	count(COUNT_CUT_SHORT);
}

/* The cookie is the number of the probe's set. */
SEC("?uprobe")
int perfgate_probe(struct pt_regs *regs)
{
	__u64 slot = bpf_get_attach_cookie(regs) * PROBE_SLOTS + regs->ip % PROBE_SLOTS;
	struct task_struct *task = bpf_get_current_task_btf();
	__u64 sp = regs->sp;
	__u8 actions;

	/* Or clang bounds the two terms and ORs them, which Linux 6.1's verifier cannot follow. */
	barrier_var(slot);
	actions = settings.probe_actions[slot % sizeof(settings.probe_actions)];
	if (actions & (PROBE_LANDED | PROBE_LANDING))
		land(task, actions & PROBE_LANDED ? sp : sp + RETURN_ADDRESS);
	if (actions & PROBE_RETURNED)
		leave(task, sp);
	if (actions & PROBE_ENTRY)
		enter(task, sp);
	if (actions & PROBE_RETURN)
		leave(task, sp + RETURN_ADDRESS);
	if (actions & PROBE_LEAP)
		leap(task, sp);
	if ((actions & PROBE_SWITCH) && caller_inside(task))
		count(COUNT_FIBER_SWITCHES);
	return 0;
}
