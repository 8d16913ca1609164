/* SPDX-License-Identifier: GPL-2.0-only */
/* A label: the number or the text that names a window. */
#ifndef PERFGATE_BPF_SHARED_LABELS_H
#define PERFGATE_BPF_SHARED_LABELS_H

#include <linux/types.h>

#define MAX_LABEL_SIZE 256

enum label_kind {
	LABEL_NONE,
	LABEL_UNSIGNED,
	LABEL_SIGNED,
	LABEL_TEXT,
	LABEL_UNREADABLE,
};

struct label {
	/* An enum label_kind. */
	__u32 kind;
	/* Of the text, without a NUL. It is above MAX_LABEL_SIZE if the text was cut. */
	__u32 size;
	union {
		__u64 number;
		char text[MAX_LABEL_SIZE + 8];
	};
};

#endif
