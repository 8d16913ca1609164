// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel puts a breakpoint into each process that has a perf event for it, or into all if
 * there is an event on a CPU. docs/architecture.md compares the two.
 */
#include <errno.h>
#include <sched.h>

#include "gate/bpf_support.h"
#include "probe/reach.h"
#include "util/diag.h"
#include "util/perf_event.h"

#define MAX_RESCANS 4

/*
 * A context switch may swap a parent's events with its child's. When one of the
 * two then exits, the kernel takes the probes out of the other. Inherited sample
 * reads forbid the swap, and a kernel that refuses them (before 6.12) must probe
 * every process instead.
 */
static int open_event(__u32 type, __u64 config, bool inherit, pid_t tid, int cpu)
{
	const struct perf_event_attr attr = {
		.type = type,
		.config = config,
		.inherit = inherit,
		.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID,
	};

	return perf_event_open_disabled(attr, tid, cpu);
}

static int open_held(struct gate *gate, int id, bool inherit, pid_t tid, int cpu)
{
	int event = open_event(PERF_TYPE_TRACEPOINT, id, inherit, tid, cpu);

	if (event >= 0)
		gate_hold(gate, event);
	return event;
}

bool reach_can_follow_children(void)
{
	int event __close = open_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, true, 0, -1);

	/* A want of descriptors or memory is no reason to probe every process. */
	return event >= 0 || errno != EINVAL;
}

/* Never inherited: freeing a child's copy would detach a program that is attached to it. */
int reach_add_event(struct reach *reach, struct gate *gate, int id)
{
	list_add(&reach->ids, id);
	return open_held(gate, id, false, 0, -1);
}

static int reach_everywhere(struct reach *reach, struct gate *gate)
{
	for (size_t i = 0; i < reach->ids.count; i++)
		if (open_held(gate, reach->ids.items[i], false, -1, sched_getcpu()) < 0)
			return -1;
	/* Only now, so that no breakpoint comes out in between. */
	while (reach->thread_events.count)
		gate_release(gate, reach->thread_events.items[--reach->thread_events.count]);
	reach->everywhere = true;
	reach->inherited = false;
	return 0;
}

static int reach_thread(struct reach *reach, struct gate *gate, pid_t tid, bool inherit)
{
	list_add(&reach->threads, tid);
	for (size_t i = 0; i < reach->ids.count; i++) {
		int event = open_held(gate, reach->ids.items[i], inherit, tid, -1);

		if (event < 0)
			return errno == ESRCH ? 0 : -1;
		list_add(&reach->thread_events, event);
		reach->inherited |= inherit;
	}
	return 0;
}

static int reach_threads(struct reach *reach, struct gate *gate, const struct target *target)
{
	/* A thread that has no event yet may start another, and one that ends cuts a listing short. */
	for (int round = 0; round < MAX_RESCANS; round++) {
		struct ints tids __cleanup(ints_free) = {};
		size_t known = reach->threads.count;

		errno = -target_list_threads(target, &tids);
		if (errno)
			return -1;
		for (size_t i = 0; i < tids.count; i++)
			if (!ints_contain(&reach->threads, tids.items[i]) &&
			    reach_thread(reach, gate, tids.items[i], target->follow_children))
				return -1;
		if (reach->threads.count == known)
			break;
	}
	return 0;
}

static bool must_be_everywhere(const struct target *target)
{
	return target->system_wide || target->per_cpu ||
	       (target->follow_children && !reach_can_follow_children());
}

int reach_target(struct reach *reach, struct gate *gate, const struct target *target)
{
	if (!reach->ids.count || reach->everywhere)
		return 0;
	if (must_be_everywhere(target) ? reach_everywhere(reach, gate)
				       : reach_threads(reach, gate, target))
		return fail_bpf("put probes into the target");
	return 0;
}

void reach_forget_threads(struct reach *reach)
{
	reach->threads.count = 0;
}

bool reach_is_empty(const struct reach *reach)
{
	return !reach->everywhere && !reach->thread_events.count;
}

void reach_free(struct reach *reach)
{
	ints_free(&reach->ids);
	ints_free(&reach->threads);
	ints_free(&reach->thread_events);
}
