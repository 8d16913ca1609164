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
