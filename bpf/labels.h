/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the labels of open windows are kept, and how one is filled in. */
#ifndef PERFGATE_BPF_LABELS_H
#define PERFGATE_BPF_LABELS_H

#include "maps.h"

/* Apart from gate_threads, so that only a thread that gives a label pays for the room. */
struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct window_labels);
} gate_labels SEC(".maps") __weak;

/* NULL if labels are off, or if @task has none and @create is false. */
static __always_inline struct label *task_label(struct task_struct *task, enum opener opener,
						bool create)
{
	struct window_labels *labels;

	if (!gate_settings.labelled)
		return NULL;
	labels = bpf_task_storage_get(&gate_labels, task, NULL,
				      create ? BPF_LOCAL_STORAGE_GET_F_CREATE : 0);
	if (labels) {
		/* Or clang may add the offset before the test, which the verifier refuses. */
		barrier_var(labels);
		return &labels->of[opener];
	}
	if (create)
		count(COUNT_UNTRACKED);
	return NULL;
}

/* @thread is the current thread's state, or NULL for a window that belongs to the whole gate. */
static __always_inline struct label *label_of(struct thread_state *thread, enum opener opener,
					      bool create)
{
	if (gate_settings.labelled && !thread)
		return &gate_state.labels.of[opener];
	return task_label(bpf_get_current_task_btf(), opener, create);
}

static __always_inline void label_copy(struct label *to, const struct label *from)
{
	if (from)
		bpf_probe_read_kernel(to, sizeof(*to), from);
	else
		to->kind = LABEL_NONE;
}

static __always_inline void label_set_number(struct label *label, __u64 number, bool is_signed)
{
	label->number = number;
	label->kind = is_signed ? LABEL_SIGNED : LABEL_UNSIGNED;
}

static __always_inline void label_set_unreadable(struct label *label)
{
	label->kind = LABEL_UNREADABLE;
	count(COUNT_UNREADABLE_LABELS);
}

static __always_inline void label_read_text_up_to(struct label *label, __u64 address, __u64 length,
						  bool in_kernel)
{
	/* One byte more than is kept, and the NUL, to see whether the text goes on. */
	__u64 room = (length > MAX_LABEL_SIZE ? MAX_LABEL_SIZE + 1 : length) + 1;
	long size = 1;

	if (length)
		size = in_kernel ? bpf_probe_read_kernel_str(label->text, room, (void *)address)
				 : bpf_probe_read_user_str(label->text, room, (void *)address);
	if (size < 0) {
		label_set_unreadable(label);
		return;
	}
	/* The NUL is counted, except that older kernels give 0 for an empty user string. */
	label->size = size ? size - 1 : 0;
	label->kind = LABEL_TEXT;
}

static __always_inline void label_read_text(struct label *label, __u64 address, bool in_kernel)
{
	label_read_text_up_to(label, address, ~0ULL, in_kernel);
}

#endif
