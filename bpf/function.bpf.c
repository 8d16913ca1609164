// SPDX-License-Identifier: GPL-2.0-only
/* Windows for user functions. An exit is matched to its entry by the stack pointer. */
#include "app.h"
#include "calls.h"
#include "emulate.h"
#include "points.h"
#include "task_list.h"

#define LANDING (PROBE_UNWIND_JUMP | PROBE_UNWIND_RET)

static __always_inline struct thread_state *thread_in_function(struct task_struct *task)
{
	struct thread_state *thread = thread_find(task);

	return thread && (thread->inside & SPAN_FUNCTION) ? thread : NULL;
}

static __always_inline void enter(struct task_struct *task, __u64 sp, __u64 return_link,
				  struct place place)
{
	struct thread_state *thread = window_opener(task);

	if (!thread)
		return;
	if (thread->inside & SPAN_FUNCTION) {
		/* A new call at or above the old one's frame means that the old one ended. */
		if (!call_is_over(task, thread, gate_settings.entries_repeat ? sp : sp + 1))
			return;
		window_overrun(thread);
	}
	thread->entry_sp = sp;
	thread->left_unseen = false;
	thread->return_address = read_return_address(return_link);
	thread->signal_stack = (struct signal_stack){ task->sas_ss_sp, task->sas_ss_size };
	window_enter_at(thread, SPAN_FUNCTION, place);
}

static __always_inline void begin_timed_call(struct task_struct *task, __u64 cfa, __u64 probe,
					     struct place place)
{
	struct label *label = call_begin(task, cfa, probe);

	if (label)
		perfgate_read_label(perfgate_choose_in(place.readings, place.context),
				    place.context, label);
}

/* @sp is the stack pointer once the probed return is over. */
static __always_inline void leave(struct task_struct *task, __u64 sp)
{
	struct thread_state *thread = thread_in_function(task);

	if (!thread)
		return;
	if (sp == sp_after_return(thread->entry_sp))
		window_leave(thread, SPAN_FUNCTION, COUNT_CLOSED);
	else if (call_is_over(task, thread, sp))
		window_overrun(thread);
}

/* By the time of its landing, an unwinder has itself overwritten the evidence. */
static __always_inline void start_unwinding(struct task_struct *task, const struct pt_regs *regs)
{
	struct thread_state *thread = thread_in_function(task);

	if (thread)
		thread->left_unseen = call_was_left(task, thread, regs);
}

/*
 * At a landing: a place on the stack that is above the entry of each call that it ends. Where a
 * call pushes nothing, the caller resumes with the very stack pointer that the call began with.
 */
static __always_inline __u64 landing_level(__u32 actions, __u64 sp)
{
	return (actions & PROBE_UNWIND_JUMP ? sp_before_return(sp) : sp) + 1;
}

/* A longjmp or an exception is about to resume, and @sp is its landing_level(). */
static __always_inline void unwind_to(struct task_struct *task, __u64 sp)
{
	struct thread_state *thread = thread_in_function(task);

	if (!thread || !call_is_over(task, thread, sp))
		return;
	if (thread->left_unseen)
		window_overrun(thread);
	else
		window_leave(thread, SPAN_FUNCTION, COUNT_CLOSED);
}

/* Where swapcontext() ends in setcontext(), take that function's work out of @actions. */
static __always_inline __u32 without_fiber_switch(struct task_struct *task, __u32 actions)
{
	struct thread_state *thread = thread_find(task);

	if (!thread || !(thread->is_switching || (actions & PROBE_SWITCH_BY_LANDING)))
		return actions;
	thread->is_switching = !(actions & LANDING);
	return actions & ~(PROBE_UNWIND_START | LANDING);
}

/* Unless there is a probe where the call returns to, a tail call is the last that we see of it. */
static __always_inline bool return_is_probed(__u64 return_link)
{
	return leads_to_breakpoint(read_return_address(return_link));
}

static __always_inline void tail_call(struct task_struct *task, __u64 sp, __u64 return_link)
{
	struct thread_state *thread = thread_in_function(task);

	if (!thread || sp != thread->entry_sp || return_is_probed(return_link))
		return;
	window_leave(thread, SPAN_FUNCTION, COUNT_CLOSED);
	count(COUNT_CUT_SHORT);
}

enum call_event {
	CALL_RETURNED = 1,
	/* It was left by a longjmp or an exception. */
	CALL_UNWOUND = 2,
	CALL_NESTED = 4,
	CALL_CUT_SHORT = 8,
};

/*
 * Track the outermost call that a FUNC%return point waits for, and return a mask of enum
 * call_event. The function is global, so that the verifier checks it only once.
 */
__noinline int perfgate_follow_call(__u32 point, __u32 actions, __u64 sp, __u64 return_link,
				    __u64 popped)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct thread_state *thread = recorded_thread(task);
	__u64 *call;
	int events = 0;

	if (!thread)
		return 0;
	call = &thread->call_sp[point % MAX_POINTS];
	if (*call && (actions & LANDING) &&
	    frame_is_gone(task, thread, *call, landing_level(actions, sp)))
		events = CALL_UNWOUND;
	if ((actions & PROBE_AFTER_CALL) && sp == sp_after_return(*call))
		events = CALL_RETURNED;
	if (events)
		*call = 0;
	if (actions & PROBE_ENTRY) {
		if (*call &&
		    !frame_is_gone(task, thread, *call, gate_settings.entries_repeat ? sp : sp + 1))
			events |= CALL_NESTED;
		else
			*call = sp;
	}
	if (sp + popped != *call)
		return events;
	if ((actions & PROBE_INDIRECT_TAIL_CALL) && !return_is_probed(return_link))
		events |= CALL_CUT_SHORT;
	else if (!(actions & PROBE_RETURN))
		return events;
	*call = 0;
	return events | CALL_RETURNED;
}

static __always_inline __u32 action_if_in(__u32 points, __u32 point, enum probe_action action)
{
	/* Without a branch, which the verifier would follow for each point. */
	return (points >> point & 1) * action;
}

static __always_inline void hit_points(const volatile struct probe_job *job, bool may_land,
				       __u64 sp, __u64 return_link, struct place place)
{
	__u32 hit = points_that_hold(job->points, place), returned = 0, unwound = 0, cut_short = 0;
	/* The return of a call that fails its condition closes nothing, so it is not followed. */
	__u32 entry = job->entry & ~((job->points & ~hit) << 1);

	for (__u32 point = 0; point < MAX_POINTS; point++) {
		__u32 actions, events;

		if (!(gate_settings.return_points >> point & 1))
			continue;
		actions = (may_land ? job->actions & LANDING : 0) |
			  action_if_in(job->returned, point, PROBE_AFTER_CALL) |
			  action_if_in(entry, point, PROBE_ENTRY) |
			  action_if_in(job->returns, point, PROBE_RETURN) |
			  action_if_in(job->tail_call, point, PROBE_INDIRECT_TAIL_CALL);
		events = perfgate_follow_call(point, actions, sp, return_link, job->popped);
		returned |= (events / CALL_RETURNED & 1) << point;
		unwound |= (events / CALL_UNWOUND & 1) << point;
		/* From a function to its own return, a recursive call is one window. */
		hit &= ~((events / CALL_NESTED & 1) << (point ^ 1));
		cut_short |= events & CALL_CUT_SHORT;
		if (events & CALL_CUT_SHORT)
			count(COUNT_CUT_SHORT);
	}
	points_abandon(unwound);
	points_act(hit, COUNT_CLOSED, place);
	/* At a tail call there is no return value yet. */
	if (gate_settings.has_values && cut_short)
		place.context = 0;
	points_hit(returned, place);
}

static __always_inline void count_hit(struct task_struct *task, enum counter kind)
{
	if (!recorded_thread(task)) {
		count(kind - COUNT_EMULATED_HITS + COUNT_BYSTANDER_EMULATED_HITS);
		return;
	}
	count(kind);
	task_list_count_search(task);
}

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} no_programs SEC(".maps");

/*
 * Since Linux 6.13 a program with a large frame gets one stack for each CPU, unless it has a tail
 * call. A uprobe's program can be preempted, and the next thread's hit would overwrite its variables.
 */
static __always_inline void stay_on_thread_stack(struct pt_regs *regs)
{
	bpf_tail_call(regs, &no_programs, 0);
}

/* The cookie is the number of the probe's set. */
SEC("?uprobe")
int perfgate_probe(struct pt_regs *regs)
{
	__u64 slot = bpf_get_attach_cookie(regs) * PROBE_SLOTS + regs_ip(regs) % PROBE_SLOTS;
	struct task_struct *task = bpf_get_current_task_btf();
	const volatile struct probe_job *job;
	__u64 sp;
	struct place place;
	__u16 actions;

	/* Or clang bounds the two terms and ORs them, which Linux 6.1's verifier cannot follow. */
	barrier_var(slot);
	job = &gate_settings
		       .jobs[gate_settings.job_numbers[slot % sizeof(gate_settings.job_numbers)]];
	/* The tool is timing a probe of its own. */
	if (job == gate_settings.jobs)
		return 0;
	actions = job->actions;
	/* First, so that it falls outside a window that opens here. */
	if (!(actions & PROBE_ON_RET))
		count_hit(task,
			  actions & PROBE_ON_EMULATED ? COUNT_EMULATED_HITS : COUNT_STEPPED_HITS);
	if (SWITCHES_BY_LANDING &&
	    (actions & (PROBE_SWITCH_BY_LANDING | PROBE_UNWIND_START | LANDING)))
		actions = without_fiber_switch(task, actions);
	place = place_at(regs, job->readings);
	if (gate_settings.times_calls) {
		begin_timed_call(task, regs_sp(regs) + job->cfa_offset, regs_ip(regs), place);
		actions &= PROBE_ON_RET;
	}
	if (gate_settings.nr_pairs)
		hit_points(job, !SWITCHES_BY_LANDING || (actions & LANDING), regs_sp(regs),
			   regs_return_link(regs), place);
	sp = regs_sp(regs);
	/* So that clang keeps nothing from above: on Linux 6.1 this frame may take only 224 bytes. */
	barrier_var(job);
	if (gate_settings.app && (actions & (PROBE_APP_BEGIN | PROBE_APP_END)))
		app_call(task, actions, regs_app_label(regs));
	if (actions & PROBE_UNWIND_START)
		start_unwinding(task, regs);
	if (actions & LANDING)
		unwind_to(task, landing_level(actions, sp));
	if (actions & PROBE_AFTER_CALL)
		leave(task, sp);
	if (actions & PROBE_ENTRY)
		enter(task, sp, regs_return_link(regs), place);
	if (actions & PROBE_RETURN)
		leave(task, sp_after_return(sp + job->popped));
	if (actions & PROBE_INDIRECT_TAIL_CALL)
		tail_call(task, sp, regs_return_link(regs));
	if ((actions & PROBE_FIBER_SWITCH) && thread_in_function(task))
		count(COUNT_FIBER_SWITCHES);
	if (actions & PROBE_ON_RET)
		count_hit(task, emulate_return(task, regs));
	stay_on_thread_stack(regs);
	return 0;
}
