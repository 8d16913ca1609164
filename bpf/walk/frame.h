/* SPDX-License-Identifier: GPL-2.0-only */
/* One frame of a user stack, and the step from it to its caller's. */
#ifndef PERFGATE_BPF_WALK_FRAME_H
#define PERFGATE_BPF_WALK_FRAME_H

#include "arch_walk.h"

/* Offsets in Go's runtime.g, which have been the same in every version that is read. */
#define G_STACK_HI 8
#define G_M 48
#define G_SCHED_SP 56
#define G_SCHED_PC 64

enum register_state {
	REGISTER_KNOWN,
	/* Only its address is known. Most walks never need its value. */
	REGISTER_IN_MEMORY,
	REGISTER_LOST,
};

struct frame {
	__u64 ip, sp;
	__u64 tracked[NR_TRACKED];
	/* Where a signal saved this frame's registers, or 0 if they are the task's own. */
	__u64 context;
	/* Where Go's runtime has saved this frame's link register, or 0. */
	__u64 saved_link;
	__u8 tracked_state[NR_TRACKED];
	/* It was interrupted, and made no call. So all of its registers are known. */
	bool is_interrupted;
	/* 1 if ip follows a call or system call, which may be the last instruction of its function. */
	__u8 is_past_call;
	/* The last step was by RULE_AT_LEAST, so the stack pointer may be higher than sp. */
	bool sp_is_a_bound;
};

static __always_inline long read_stack(__u64 address, __u64 *value)
{
	return bpf_probe_read_user(value, sizeof(*value), (void *)address);
}

static __always_inline void frame_from_task(struct frame *frame, struct task_struct *task)
{
	const struct pt_regs *regs = user_regs(task);
	const struct uprobe_task *probing = task->utask;

	*frame = (struct frame){
		.ip = regs_ip(regs),
		.sp = regs_sp(regs),
		.tracked = { [TRACKED_FP] = regs_fp(regs), [TRACKED_BASE] = regs_base(regs) },
		.is_interrupted = true,
		.is_past_call = regs_follow_syscall(regs),
	};
	/* A probed instruction is single-stepped in a copy. */
	if (probing && probing->xol_vaddr && frame->ip - probing->xol_vaddr <= MAX_INSTRUCTION_SIZE)
		frame->ip += probing->vaddr - probing->xol_vaddr;
}

/* The functions below return 0, or the enum walk_outcome that says why they failed. */

static __always_inline int read_tracked(struct frame *frame, int which, __u64 *value)
{
	if (frame->tracked_state[which] == REGISTER_LOST)
		return WALK_UNSUPPORTED_RULE;
	if (frame->tracked_state[which] == REGISTER_IN_MEMORY &&
	    read_stack(frame->tracked[which], &frame->tracked[which]))
		return WALK_UNREADABLE_STACK;
	frame->tracked_state[which] = REGISTER_KNOWN;
	*value = frame->tracked[which];
	return 0;
}

/* By its DWARF number. */
__noinline int read_register(struct frame *frame, __u32 number, __u64 *value)
{
	if (!frame || !value)
		return WALK_UNSUPPORTED_RULE;
	if (number == DWARF_FP)
		return read_tracked(frame, TRACKED_FP, value);
	if (number == DWARF_BASE)
		return read_tracked(frame, TRACKED_BASE, value);
	if (HAS_LINK_REGISTER && number == DWARF_RETURN && frame->saved_link)
		return read_stack(frame->saved_link, value) ? WALK_UNREADABLE_STACK : 0;
	/*
	 * A rule names a scratch register across a call only if the callee is known to leave it alone.
	 * glibc's setjmp keeps its return address so.
	 */
	if (number >= (frame->is_interrupted ? NR_DWARF_REGISTERS : NR_TRUSTED_SCRATCH_REGISTERS))
		return WALK_UNSUPPORTED_RULE;
	if (read_any_register(user_regs(bpf_get_current_task_btf()), frame->context, number, value))
		return WALK_UNREADABLE_STACK;
	return 0;
}

static __always_inline int step_out_of_signal(struct frame *frame)
{
	__u64 context = frame->sp;

	if (HAS_LINK_REGISTER && frame->sp_is_a_bound)
		return WALK_UNSUPPORTED_RULE;
	*frame = (struct frame){
		.tracked = { [TRACKED_FP] = context + CONTEXT_FP,
			     [TRACKED_BASE] = context + CONTEXT_BASE },
		.tracked_state = { REGISTER_IN_MEMORY, REGISTER_IN_MEMORY },
		.context = context,
		.is_interrupted = true,
	};
	if (read_stack(context + CONTEXT_IP, &frame->ip) ||
	    read_stack(context + CONTEXT_SP, &frame->sp))
		return WALK_UNREADABLE_STACK;
	return 0;
}

/* For RULE_GOROUTINE. */
__noinline int step_to_goroutine(struct frame *frame, __s64 g_offset, __s64 curg_offset,
				 __s64 link_offset)
{
	__u64 g = 0, m;

	if (!frame)
		return WALK_UNREADABLE_STACK;
	if (GO_KEEPS_G_IN_BASE
		    ? read_tracked(frame, TRACKED_BASE, &g)
		    : read_stack(thread_pointer(bpf_get_current_task_btf()) + g_offset, &g))
		return WALK_UNREADABLE_STACK;
	if (read_stack(g + G_M, &m) || read_stack(m + curg_offset, &g))
		return WALK_UNREADABLE_STACK;
	*frame = (struct frame){ .tracked_state = { REGISTER_LOST, REGISTER_LOST },
				 .saved_link = link_offset ? g + link_offset : 0 };
	/* Once the scheduler has taken the goroutine off this thread, an address of 0 ends the walk. */
	if (g && (read_stack(g + G_SCHED_SP, &frame->sp) || read_stack(g + G_SCHED_PC, &frame->ip)))
		return WALK_UNREADABLE_STACK;
	return 0;
}

/* For RULE_CGO_CALL: replace *@place, the depth's address, by the stack pointer that it stands for. */
__noinline int find_go_stack(__u64 *place)
{
	__u64 depth, g, top;

	if (!place || read_stack(*place, &depth) || read_stack(*place + GO_DEPTH_TO_G, &g))
		return WALK_UNREADABLE_STACK;
	if (g && read_stack(g + G_STACK_HI, &top))
		return WALK_UNREADABLE_STACK;
	*place = g ? top - depth : depth;
	return 0;
}

/* With no stack pointer to go by. Code that saves both registers side by side points fp at them. */
static __always_inline int find_cfa_by_record(struct frame *frame, const struct unwind_rule *rule,
					      __u64 *cfa)
{
	__s64 record = rule->saved_offset[TRACKED_FP];
	int failure;

	if (rule->kind != RULE_REGISTER || rule->saved_at[TRACKED_FP] != SAVED_AT_CFA ||
	    rule->return_at != SAVED_AT_CFA || rule->return_offset != record + 8)
		return WALK_UNSUPPORTED_RULE;
	failure = read_register(frame, DWARF_FP, cfa);
	*cfa -= record;
	return failure ?: *cfa <= frame->sp ? WALK_UNSUPPORTED_RULE : 0;
}

static __always_inline int find_cfa(struct frame *frame, const struct unwind_rule *rule, __u64 *cfa)
{
	int failure;

	*cfa = frame->sp;
	if (rule->base != DWARF_SP) {
		failure = read_register(frame, rule->base, cfa);
		if (failure)
			return failure;
	} else if (HAS_LINK_REGISTER && frame->sp_is_a_bound) {
		return find_cfa_by_record(frame, rule, cfa);
	}
	*cfa += rule->cfa_offset;
	if (rule->kind == RULE_REGISTER || (HAS_LINK_REGISTER && rule->kind == RULE_AT_LEAST))
		return 0;
	if (rule->kind == RULE_PLT) {
		*cfa += frame->ip % PLT_ENTRY_SIZE >= (__u64)rule->extra ? sizeof(__u64) : 0;
		return 0;
	}
	if (rule->kind == RULE_CGO_CALL ? find_go_stack(cfa) : read_stack(*cfa, cfa))
		return WALK_UNREADABLE_STACK;
	*cfa += rule->extra;
	return 0;
}

static __always_inline void restore_tracked(struct frame *frame, const struct unwind_rule *rule,
					    int which, __u64 cfa)
{
	__u8 where = rule->saved_at[which];
	bool found = where == SAVED_AT_CFA;
	__u64 base = cfa, fp = 0;

	if (where == SAVED_UNCHANGED)
		return;
	if (where == SAVED_AT_FP && !read_register(frame, DWARF_FP, &fp)) {
		base = fp;
		found = true;
	}
	frame->tracked[which] = base + rule->saved_offset[which];
	frame->tracked_state[which] = found ? REGISTER_IN_MEMORY : REGISTER_LOST;
}

/* For the kinds of rule that give a CFA. */
static __always_inline int step_to_caller(struct frame *frame, const struct unwind_rule *rule)
{
	__u64 cfa = 0;
	int failure = find_cfa(frame, rule, &cfa);

	if (failure)
		return failure;
	if (rule->return_at != SAVED_AT_CFA)
		failure = read_register(frame, rule->return_offset, &frame->ip);
	else if (read_stack(cfa + rule->return_offset, &frame->ip))
		failure = WALK_UNREADABLE_STACK;
	/* The frame pointer last, as the other may be found through it. */
	restore_tracked(frame, rule, TRACKED_BASE, cfa);
	restore_tracked(frame, rule, TRACKED_FP, cfa);
	frame->sp = cfa;
	frame->is_interrupted = false;
	frame->is_past_call = !rule->caller_interrupted;
	if (HAS_LINK_REGISTER) {
		frame->ip = strip_signature(frame->ip);
		frame->saved_link = rule->caller_interrupted ? cfa - GO_PUSHED_LINK_SIZE : 0;
		frame->sp_is_a_bound = rule->kind == RULE_AT_LEAST;
	}
	return failure;
}

#endif
