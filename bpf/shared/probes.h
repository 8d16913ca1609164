/* SPDX-License-Identifier: GPL-2.0-only */
/* Probes on user code: what each does, and how the one program tells them apart. */
#ifndef PERFGATE_BPF_SHARED_PROBES_H
#define PERFGATE_BPF_SHARED_PROBES_H

#include <linux/types.h>

/* What a probe is on. One probe may be on several of these, which are handled in this order. */
enum probe_action {
	/* The jump that ends a longjmp or an unwinding, with the new stack pointer loaded. */
	PROBE_UNWIND_JUMP = 1 << 0,
	/* The same, where the last instruction is a return. */
	PROBE_UNWIND_RET = 1 << 1,
	/* The instruction after a call of a gated function. */
	PROBE_AFTER_CALL = 1 << 2,
	PROBE_ENTRY = 1 << 3,
	PROBE_RETURN = 1 << 4,
	/* A tail call whose target is not known before it runs. */
	PROBE_INDIRECT_TAIL_CALL = 1 << 5,
	/* A switch to another fiber's stack. */
	PROBE_FIBER_SWITCH = 1 << 6,
	PROBE_APP_BEGIN = 1 << 7,
	PROBE_APP_END = 1 << 8,
	/* Not an action: the instruction is a plain return, which the program may emulate. */
	PROBE_ON_RET = 1 << 9,
	/* Not an action: the kernel emulates the instruction, and takes no single step. */
	PROBE_ON_EMULATED = 1 << 10,
	/* With PROBE_APP_BEGIN: the call has a label of this kind. */
	PROBE_APP_NUMBER = 1 << 11,
	PROBE_APP_TEXT = 1 << 12,
	/* Handled first: a longjmp or an unwinder has yet to touch the stack that it will leave. */
	PROBE_UNWIND_START = 1 << 13,
	/* With PROBE_FIBER_SWITCH: the switch ends in the next landing, which so leaves no call. */
	PROBE_SWITCH_BY_LANDING = 1 << 14,
};

/* All that one probe does. */
struct probe_job {
	/* Mask of enum probe_action, for --in and --app. */
	__u16 actions;
	/* Mask of the --from and --to points at this address. */
	__u16 points;
	/*
	 * Masks of FUNC%return points. For their function, this address is: just after a
	 * call of it; its entry; one of its returns; one of its indirect tail calls.
	 */
	__u16 returned, entry, returns, tail_call;
	/* The first of its readings; see values.h. */
	__u16 readings;
	/* For a call that --under times: from the stack pointer here to its CFA. */
	__u16 cfa_offset;
	/* Where the probe stands just before a return: what is yet to be popped on the way there. */
	__u16 popped;
};

/*
 * A probe finds its job by its slot, which is its offset in its page and so is the same
 * wherever the file is loaded. Probes with one slot and different jobs go in different sets.
 */
#define PROBE_SLOTS 4096
/* No instruction is longer. */
#define MAX_PROBE_DISTANCE 15
#define MAX_PROBE_SETS 16
#define MAX_PROBE_JOBS 256

#endif
