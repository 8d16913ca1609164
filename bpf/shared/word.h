/* SPDX-License-Identifier: GPL-2.0-only */
/* The gate word: samples pass while it, plus the thread word, is zero or less. */
#ifndef PERFGATE_BPF_SHARED_WORD_H
#define PERFGATE_BPF_SHARED_WORD_H

#include <linux/types.h>

/* Added to a word to shut the gate however many windows are open: Linux has 2^22 threads at most. */
#define SHUT_BIAS (1 << 30)

/* Added to the gate word, and taken from each recorded thread's, where events see other tasks too. */
#define BYSTANDER_BIAS (1 << 29)

/* The value of the sample_disable map. perfgate.h knows this layout, so it can only grow. */
struct gate_word {
	__s32 value;
	/* How many windows the application has opened by writing here directly. It wraps. */
	__u32 app_windows;
	/* Lets the application check that it has mapped the right gate. */
	__u64 token;
};

#endif
