// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel puts a breakpoint only into processes that have a perf event for
 * it. An inherited event on each thread therefore follows the target's children
 * and costs other processes nothing. The events come from tracefs: one of the
 * uprobe PMU re-reads its path from the parent's memory at fork, and fails it.
 */
#include <sched.h>
#include <sys/ioctl.h>

#include "gate/kernel.h"
#include "gate/programs.h"
#include "trigger/uprobes.h"
#include "util/diag.h"
#include "util/perf_event.h"

#define MAX_RESCANS 4

static const char *const event_names[NR_UPROBE_KINDS] = {
	[UPROBE_RETURN] = "return",
	[UPROBE_ENTRY] = "entry",
	[UPROBE_LOOP] = "loop",
	[UPROBE_EMPTY] = "empty",
};

static struct bpf_program *program_for(const struct gate *gate, enum uprobe_kind kind)
{
	struct programs *programs = gate_programs(gate);
	struct bpf_program *by_kind[NR_UPROBE_KINDS] = {
		[UPROBE_RETURN] = programs->progs.perfgate_return,
		[UPROBE_ENTRY] = programs->progs.perfgate_entry,
		[UPROBE_LOOP] = programs->progs.perfgate_loop,
		[UPROBE_EMPTY] = programs->progs.perfgate_empty,
	};

	return by_kind[kind];
}

int uprobes_add(struct uprobes *uprobes, const struct uprobe *probe)
{
	for (size_t i = 0; i < uprobes->count; i++)
		if (uprobes->items[i].image == probe->image &&
		    uprobes->items[i].offset == probe->offset)
			return 0;
	if (uprobes->count == MAX_UPROBES)
		return fail(
			"the functions need more than %d probes\n  name fewer, or narrow the glob",
			MAX_UPROBES);
	list_add(uprobes, *probe);
	return 0;
}

void uprobes_configure(const struct uprobes *uprobes, struct gate *gate)
{
	for (size_t i = 0; i < uprobes->count; i++)
		bpf_program__set_autoload(program_for(gate, uprobes->items[i].kind), true);
}

/*
 * A context switch may swap a parent's events with its child's. When one of the
 * two then exits, the kernel takes the probes out of the other. Inherited sample
 * reads forbid the swap, and a kernel that refuses them (before 6.12) must probe
 * every process instead.
 */
static struct perf_event_attr event_attr(__u32 type, __u64 config, bool inherit)
{
	return (struct perf_event_attr){
		.type = type,
		.config = config,
		.inherit = inherit,
		.sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID,
	};
}

static bool can_follow_children(void)
{
	struct perf_event_attr attr = event_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, true);
	int event __close = perf_event_open_disabled(attr, 0, -1);

	return event >= 0;
}

static int open_on_threads(struct perf_event_attr attr, const struct target *target,
			   struct ints *events)
{
	struct ints done __cleanup(ints_free) = {};
	size_t done_before = 0, events_before = events->count;

	/* A thread that has no event yet may start another meanwhile. */
	for (int round = 0; round < MAX_RESCANS; round++) {
		struct ints tids __cleanup(ints_free) = {};

		target_list_threads(target, &tids);
		for (size_t i = 0; i < tids.count; i++) {
			int event;

			if (ints_contain(&done, tids.items[i]))
				continue;
			list_add(&done, tids.items[i]);
			event = perf_event_open_disabled(attr, tids.items[i], -1);
			if (event >= 0)
				list_add(events, event);
			else if (errno != ESRCH)
				return -1;
		}
		if (done.count == done_before)
			break;
		done_before = done.count;
	}
	errno = ESRCH;
	return events->count > events_before ? 0 : -1;
}

/* The first event is never inherited: freeing a child's copy would detach the program. */
static int open_events(int id, const struct target *target, struct ints *events)
{
	bool everywhere =
		target->system_wide || (target->follow_children && !can_follow_children());
	int first = perf_event_open_disabled(event_attr(PERF_TYPE_TRACEPOINT, id, false),
					     everywhere ? -1 : 0, everywhere ? sched_getcpu() : -1);

	if (first < 0)
		return -1;
	list_add(events, first);
	if (everywhere)
		return 0;
	return open_on_threads(event_attr(PERF_TYPE_TRACEPOINT, id, target->follow_children),
			       target, events);
}

static int attach_kind(struct uprobes *uprobes, enum uprobe_kind kind, struct gate *gate,
		       const struct target *target)
{
	int program = bpf_program__fd(program_for(gate, kind));
	struct ints events __cleanup(ints_close) = {};
	int id;

	for (size_t i = 0; i < uprobes->count; i++) {
		const struct uprobe *probe = &uprobes->items[i];

		if (probe->kind == kind &&
		    tracefs_add_uprobe(uprobes->tracefs, event_names[kind], image_fd(probe->image),
				       probe->offset))
			return fail(
				"cannot probe %s in %s: %s\n  copy the file to a local file system",
				probe->function, image_name(probe->image), strerror(errno));
	}
	id = tracefs_event_id(uprobes->tracefs, event_names[kind]);
	if (id < 0 || open_events(id, target, &events)) {
		if (errno == ESRCH)
			return fail("the target has ended\n  give -p a process that is running");
		return kernel_explain("put probes into the target");
	}
	/* The program belongs to the probes, and runs whether or not an event is enabled. */
	if (ioctl(events.items[0], PERF_EVENT_IOC_SET_BPF, program))
		return kernel_explain("attach a BPF program to the probes");
	for (size_t i = 0; i < events.count; i++)
		gate_hold(gate, take_fd(&events.items[i]));
	return 0;
}

int uprobes_attach(struct uprobes *uprobes, struct gate *gate, const struct target *target)
{
	uprobes->tracefs = tracefs_open(gate_id(gate));
	if (!uprobes->tracefs)
		return -1;
	for (int kind = 0; kind < NR_UPROBE_KINDS; kind++)
		if (bpf_program__autoload(program_for(gate, kind)) &&
		    attach_kind(uprobes, kind, gate, target))
			return -1;
	return 0;
}

void uprobes_free(struct uprobes *uprobes)
{
	tracefs_close(uprobes->tracefs);
	free(uprobes->items);
	*uprobes = (struct uprobes){};
}
