// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel puts a breakpoint only into processes that have a perf event for
 * it. An inherited event on each thread therefore follows the target's children
 * and costs other processes nothing. The events come from tracefs: one of the
 * uprobe PMU re-reads its path from the parent's memory at fork, and fails it.
 */
#include <bpf/bpf.h>
#include <inttypes.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>

#include "gate/bpf_support.h"
#include "gate/skeleton.h"
#include "arch/arch.h"
#include "arch/decode.h"
#include "probe/points.h"
#include "probe/uprobes.h"
#include "util/diag.h"
#include "util/perf_event.h"
#include "util/text.h"

#define MAX_RESCANS 4

static void merge(struct uprobe *known, const struct uprobe *probe)
{
	known->job.actions |= probe->job.actions;
	known->job.points |= probe->job.points;
	known->job.returned |= probe->job.returned;
	known->job.entry |= probe->job.entry;
	known->job.returns |= probe->job.returns;
	known->job.tail_call |= probe->job.tail_call;
	known->semaphore_offset = known->semaphore_offset ?: probe->semaphore_offset;
	if ((probe->job.actions & PROBE_ENTRY) || probe->job.points)
		known->label = probe->label;
}

int uprobes_add(struct uprobes *uprobes, struct uprobe probe)
{
	for (size_t i = 0; i < uprobes->count; i++) {
		struct uprobe *known = &uprobes->items[i];

		if (known->address == probe.address && known->image == probe.image) {
			merge(known, &probe);
			return 0;
		}
	}
	if (uprobes->count == MAX_PROBES)
		return fail(
			"the functions need more than %d probes\n  name fewer, or narrow the glob",
			MAX_PROBES);
	image_bytes(probe.image, probe.address, 1, &probe.offset);
	list_add(uprobes, probe);
	return 0;
}

void uprobes_describe(const struct uprobes *uprobes, FILE *out)
{
	/* By the bits of enum probe_action. */
	static const char *const words[] = { "landing", "landing", "caller", "entry", "return",
					     "jump",	"fiber",   "begin",  "end" };

	for (size_t i = 0; i < uprobes->count; i++) {
		const struct uprobe *probe = &uprobes->items[i];
		const struct probe_job *job = &probe->job;
		char *place __free = xformat("%s %s:0x%" PRIx64, probe->label ?: "-",
					     image_name(probe->image), probe->address);

		text_mask_controls(place, "");
		for (size_t bit = 0; bit < ARRAY_SIZE(words); bit++)
			if ((job->actions | (job->entry ? PROBE_ENTRY : 0)) & (1U << bit))
				fprintf(out, "%s %s\n", words[bit], place);
		points_describe(job->points | job->returned | job->returns | job->tail_call, place,
				out);
	}
}

/* Its place in the table, from 1; or 0 if that is full. */
static __u8 number_job(struct settings *settings, const struct probe_job *job)
{
	for (int number = 1; number < MAX_PROBE_JOBS; number++) {
		if (!memcmp(&settings->jobs[number], &settings->jobs[0], sizeof(*job)))
			settings->jobs[number] = *job;
		if (!memcmp(&settings->jobs[number], job, sizeof(*job)))
			return number;
	}
	return 0;
}

static void mark_place(struct settings *settings, const struct uprobe *probe, __u8 distance)
{
	settings->probe_distances[(probe->offset + distance) % PROBE_SLOTS] = distance + 1;
}

/* Note what sort of instruction it is on, and where a sample taken in its trap would seem to be. */
static void describe_instruction(struct uprobe *probe, struct settings *settings)
{
	struct instruction insn, next;

	if (!decode(probe->image, probe->address, UINT64_MAX, &insn))
		return;
	if (decode_is_plain_return(&insn))
		probe->job.actions |= PROBE_ON_RET;
	if (decode_is_emulated(&insn))
		probe->job.actions |= PROBE_ON_EMULATED;
	/* A page fault looks like a trap, and its time is the target's own. */
	if (!decode_reaches_data(&insn))
		mark_place(settings, probe, 0);
	if (insn.length > 1 || insn.flow != FLOW_ON)
		mark_place(settings, probe, 1);
	if (insn.flow == FLOW_ON && decode(probe->image, insn.next, UINT64_MAX, &next) &&
	    !decode_reaches_data(&next))
		mark_place(settings, probe, insn.length);
}

int uprobes_configure(struct uprobes *uprobes, struct gate *gate)
{
	struct settings *settings = gate_settings(gate);

	if (!uprobes->count)
		return 0;
	for (size_t i = 0; i < uprobes->count; i++)
		describe_instruction(&uprobes->items[i], settings);
	for (size_t i = 0; i < uprobes->count; i++) {
		struct uprobe *probe = &uprobes->items[i];
		__u8 *slot = &settings->job_numbers[probe->offset % PROBE_SLOTS];
		__u8 number = number_job(settings, &probe->job);

		while (*slot && *slot != number && ++probe->set < MAX_PROBE_SETS)
			slot += PROBE_SLOTS;
		if (!number || probe->set == MAX_PROBE_SETS)
			return fail("the functions need too many kinds of probe\n  name fewer");
		*slot = number;
		settings->return_points |= probe->job.entry;
		uprobes->nr_sets = MAX(uprobes->nr_sets, probe->set + 1);
	}
	settings->entries_repeat = uprobes->entries_repeat;
	settings->has_probes = true;
	settings->sets_registers = kernel_lets_probes_set_registers();
	settings->shadow_stacks = arch_has_shadow_stacks();
	probe_cost_prepare(&uprobes->cost, settings);
	bpf_program__set_autoload(gate_programs(gate)->progs.perfgate_probe, true);
	return 0;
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

bool uprobes_can_follow_children(void)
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
		target->system_wide || (target->follow_children && !uprobes_can_follow_children());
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

static int attach_set(struct uprobes *uprobes, struct tracefs *tracefs, unsigned int set,
		      struct gate *gate, const struct target *target)
{
	LIBBPF_OPTS(bpf_link_create_opts, options, .perf_event.bpf_cookie = set);
	int program = bpf_program__fd(gate_programs(gate)->progs.perfgate_probe);
	struct ints events __cleanup(ints_close) = {};
	char *name __free = xformat("set%u", set);
	int id, link;

	for (size_t i = 0; i < uprobes->count; i++) {
		const struct uprobe *probe = &uprobes->items[i];

		if (probe->set == set && tracefs_add_uprobe(tracefs, name, image_fd(probe->image),
							    probe->offset, probe->semaphore_offset))
			return fail(
				"cannot probe %s: %s\n  the kernel needs CONFIG_UPROBE_EVENTS, and the file a file system that allows probes",
				image_name(probe->image), strerror(errno));
	}
	for (int sort = 0; !set && uprobes->cost.ready && sort < NR_PROBE_SORTS; sort++)
		if (tracefs_add_uprobe(tracefs, name, uprobes->cost.file,
				       uprobes->cost.offsets[sort], 0))
			probe_cost_free(&uprobes->cost);
	id = tracefs_event_id(tracefs, name);
	if (id < 0 || open_events(id, target, &events)) {
		if (errno == ESRCH)
			return fail("the target has ended\n  give -p a process that is running");
		return fail_bpf("put probes into the target");
	}
	/* The program belongs to the probes, and runs whether or not an event is enabled. */
	link = bpf_link_create(program, events.items[0], BPF_PERF_EVENT, &options);
	if (link < 0)
		return fail_bpf("attach a BPF program to the probes");
	gate_hold(gate, link);
	for (size_t i = 0; i < events.count; i++)
		gate_hold(gate, take_fd(&events.items[i]));
	return 0;
}

int uprobes_attach(struct uprobes *uprobes, struct tracefs *tracefs, struct gate *gate,
		   const struct target *target)
{
	for (unsigned int set = 0; set < uprobes->nr_sets; set++)
		if (attach_set(uprobes, tracefs, set, gate, target))
			return -1;
	probe_cost_measure(&uprobes->cost);
	return 0;
}

int uprobes_extend(const struct uprobes *uprobes, struct tracefs *tracefs, struct gate *gate,
		   const struct target *target)
{
	struct ints events __cleanup(ints_close) = {};

	for (unsigned int set = 0; set < uprobes->nr_sets; set++) {
		char *name __free = xformat("set%u", set);
		int id = tracefs_event_id(tracefs, name);

		if (id < 0 || (open_events(id, target, &events) && errno != ESRCH))
			return fail_bpf("put probes into the target");
	}
	for (size_t i = 0; i < events.count; i++)
		gate_hold(gate, take_fd(&events.items[i]));
	return 0;
}
