// SPDX-License-Identifier: GPL-2.0-only
/* Lists the windows that are still open. Their samples are kept until it is known if they are slow. */
#include "calls.h"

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
		const struct window *window = &thread->windows[opener];
		__u64 state = *(volatile __u64 *)&window->state;
		struct labelled_record listed;

		if (!state)
			continue;
		listed.record = record_of(window, state, opener);
		if (gate_settings.times_calls && call_sleeps_on(task, thread) &&
		    listed.record.seen_until < gate_state.survey_time)
			listed.record.seen_until = gate_state.survey_time;
		listed.record.waited_ns = waited_during(window, task);
		BPF_CORE_READ_STR_INTO(&listed.record.thread, task, comm);
		if (!gate_settings.labelled) {
			bpf_seq_write(ctx->meta->seq, &listed.record, sizeof(listed.record));
			continue;
		}
		/* A read from NULL leaves zeros, which is LABEL_NONE. */
		bpf_probe_read_kernel(&listed.label, sizeof(listed.label),
				      task_label(task, opener, false));
		/* It has closed meanwhile, and the label may be the next window's. */
		if (state != *(volatile __u64 *)&window->state)
			listed.label.kind = LABEL_NONE;
		bpf_seq_write(ctx->meta->seq, &listed, sizeof(listed));
	}
	return 0;
}
