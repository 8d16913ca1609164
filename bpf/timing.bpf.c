// SPDX-License-Identifier: GPL-2.0-only
/* Lists the windows that are still open. Their samples are kept until it is known if they are slow. */
#include "timing.h"

SEC("?iter/task")
int perfgate_survey(struct bpf_iter__task *ctx)
{
	struct task_struct *task = ctx->task;
	struct thread_state *thread;

	if (!gate_state.survey_time) {
		gate_state.survey_time = bpf_ktime_get_ns();
		gate_state.pid_level = bpf_get_current_task_btf()->thread_pid->level;
	}
	thread = task ? thread_find(task) : NULL;
	for (int opener = 0; thread && opener < NR_OPENERS; opener++) {
		__u64 state = *(volatile __u64 *)&thread->windows[opener].state;
		struct window_record record;

		if (!state)
			continue;
		record = record_of(&thread->windows[opener], state, opener);
		BPF_CORE_READ_STR_INTO(&record.thread, task, comm);
		bpf_seq_write(ctx->meta->seq, &record, sizeof(record));
	}
	return 0;
}
