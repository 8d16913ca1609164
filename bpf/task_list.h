/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * At each hit, the kernel searches a list of the probed tasks, newest first, for one that shares
 * the hitter's memory. The tool times a search of the whole list; this tells how far a hit went.
 */
#ifndef PERFGATE_BPF_TASK_LIST_H
#define PERFGATE_BPF_TASK_LIST_H

#include "maps.h"

static __always_inline void task_list_join(struct task_struct *task)
{
	struct thread_state *leader = thread_find(task->group_leader);

	__sync_fetch_and_add(&gate_state.listed_tasks, 1);
	__sync_fetch_and_add(&gate_state.ever_listed, 1);
	if (leader)
		leader->last_listed = gate_state.ever_listed;
}

static __always_inline void task_list_leave(void)
{
	__sync_fetch_and_add(&gate_state.listed_tasks, -1);
}

/* Too far, if tasks that are newer than this one have gone while older ones remain. */
static __always_inline void task_list_count_search(struct task_struct *task)
{
	__s64 listed = gate_state.listed_tasks, others = listed - task->signal->live.counter;
	const struct thread_state *leader;
	__u64 newer;

	if (gate_settings.system_wide || others <= 0)
		return;
	leader = thread_find(task->group_leader);
	newer = gate_state.ever_listed - (leader ? leader->last_listed : 0);
	if (newer > (__u64)others)
		newer = others;
	count_many(COUNT_SEARCHED, newer * WHOLE_SEARCH / (__u64)listed);
}

#endif
