// SPDX-License-Identifier: GPL-2.0-only
/* What perfgate links into a user's object, in place of the header's own gate. */
#include "../globals.h"
#include "../window.h"

#define PERFGATE_NO_DEFAULT_GATE
#include "../include/perfgate.bpf.h"

__noinline int perfgate_toggle(int request)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *thread;

	switch (request) {
	case PERFGATE_ENABLE_THREAD:
		thread = window_opener(task);
		if (thread)
			window_open_unless_open(thread, OPENER_PROGRAM);
		break;
	case PERFGATE_DISABLE_THREAD:
		thread = thread_find(task);
		if (thread)
			window_close(thread, OPENER_PROGRAM, COUNT_CLOSED);
		break;
	case PERFGATE_ENABLE_ALL:
		if (gate_state.armed)
			window_open_unless_open(NULL, OPENER_PROGRAM);
		break;
	case PERFGATE_DISABLE_ALL:
		window_close(NULL, OPENER_PROGRAM, COUNT_CLOSED);
		break;
	default:
		break;
	}
	return 0;
}

/* Only the caller that opens the window writes its label, as several CPUs may try at once. */
__noinline int perfgate_toggle_labelled(int request, int kind, __u64 value)
{
	struct thread_state *thread = NULL;
	struct label *label;

	if (request == PERFGATE_ENABLE_THREAD) {
		thread = window_opener(bpf_get_current_task_btf());
		if (!thread)
			return 0;
	} else if (!gate_state.armed) {
		return 0;
	}
	if (!window_open_unless_open(thread, OPENER_PROGRAM))
		return 0;
	label = label_of(thread, OPENER_PROGRAM, true);
	if (!label)
		return 0;
	if (kind == PERFGATE_LABEL_NUMBER)
		label_set_number(label, value, true);
	else
		label_read_text(label, value, kind == PERFGATE_LABEL_KERNEL_TEXT);
	return 0;
}
