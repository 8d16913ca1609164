// SPDX-License-Identifier: GPL-2.0-only
/*
 * The events come from tracefs: one of the uprobe PMU re-reads its path from the
 * parent's memory at fork, and fails it.
 */
#include <bpf/bpf.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "arch/arch.h"
#include "arch/probe.h"
#include "gate/bpf_support.h"
#include "gate/skeleton.h"
#include "symbols/exits.h"
#include "probe/points.h"
#include "probe/uprobes.h"
#include "util/diag.h"
#include "util/text.h"

/* These serve every window on a function at once, whichever span asked. */
#define SHARED_ACTIONS \
	(PROBE_UNWIND_START | PROBE_UNWIND_JUMP | PROBE_UNWIND_RET | PROBE_FIBER_SWITCH)

static void add_to_job(struct probe_job *job, const struct uprobe_use *use)
{
	uint16_t point = span_point_mask(use->span);

	if (!point || (use->actions & SHARED_ACTIONS)) {
		job->actions |= use->actions;
	} else if (!use->span->at_return) {
		job->points |= point;
	} else {
		job->returned |= use->actions & PROBE_AFTER_CALL ? point : 0;
		job->entry |= use->actions & PROBE_ENTRY ? point : 0;
		job->returns |= use->actions & PROBE_RETURN ? point : 0;
		job->tail_call |= use->actions & PROBE_INDIRECT_TAIL_CALL ? point : 0;
	}
}

/* What the BPF program must do at @probe, for all the spans that it serves. */
static struct probe_job job_of(const struct uprobe *probe)
{
	struct probe_job job = { .readings = probe->readings, .cfa_offset = probe->cfa_offset };

	for (size_t i = 0; i < probe->uses.count; i++)
		add_to_job(&job, &probe->uses.items[i]);
	return job;
}

static struct uprobe *probe_at(struct uprobes *uprobes, const struct user_probe *request)
{
	const struct site *site = &request->site;
	struct uprobe probe = { .image = site->image,
				.address = site->address,
				.label = request->label,
				.cfa_offset = request->cfa_offset };

	for (size_t i = 0; i < uprobes->count; i++)
		if (uprobes->items[i].address == site->address &&
		    uprobes->items[i].image == site->image)
			return &uprobes->items[i];
	if (uprobes->count == MAX_PROBES)
		return NULL;
	image_bytes(probe.image, probe.address, 1, &probe.offset);
	list_add(uprobes, probe);
	return &uprobes->items[uprobes->count - 1];
}

/* @job is what @span alone does at @probe. */
static int add_reading(struct uprobe *probe, struct readings *readings, const struct span *span,
		       const struct user_probe *request, const struct probe_job *job)
{
	struct arguments arguments = {};

	if (!(job->actions & PROBE_ENTRY) &&
	    !(job->points | job->returned | job->returns | job->tail_call))
		return 0;
	if (request->usdt)
		arguments_of_usdt(&arguments, probe->image, request->usdt);
	else
		arguments_of_function(&arguments, request->label ?: span->name, span->at_return);
	return readings_add(readings, &probe->readings, span, &arguments);
}

int uprobes_add(struct uprobes *uprobes, struct readings *readings, const struct span *span,
		const struct user_probe *request)
{
	const struct uprobe_use use = { span, request->site.actions };
	struct uprobe *probe = probe_at(uprobes, request);
	struct probe_job job = {};

	if (!probe)
		return fail(
			"the functions need more than %d probes\n  name fewer, or narrow the glob",
			MAX_PROBES);
	list_add(&probe->uses, use);
	probe->semaphore_offset = probe->semaphore_offset ?: request->semaphore_offset;
	probe->semaphore_needs_raising |= request->semaphore_needs_raising;
	/* One function's exit may be another's entry, which names it better. */
	add_to_job(&job, &use);
	if ((job.actions & PROBE_ENTRY) || job.points)
		probe->label = request->label;
	uprobes->entries_repeat |= request->may_repeat;
	return add_reading(probe, readings, span, request, &job);
}

void uprobes_free(struct uprobes *uprobes)
{
	for (size_t i = 0; i < uprobes->count; i++)
		free(uprobes->items[i].uses.items);
	free(uprobes->items);
	helper_end(&uprobes->loader);
	reach_free(&uprobes->reach);
	probe_cost_free(&uprobes->cost);
}

void uprobes_describe(const struct uprobes *uprobes, FILE *out)
{
	/* By the bits of enum probe_action. */
	static const char *const words[] = { "landing", "landing", "caller", "entry", "return",
					     "jump",	"fiber",   "begin",  "end" };

	for (size_t i = 0; i < uprobes->count; i++) {
		const struct uprobe *probe = &uprobes->items[i];
		const struct probe_job job = job_of(probe);
		char *place __free = xformat("%s %s:0x%" PRIx64, probe->label ?: "-",
					     image_name(probe->image), probe->address);

		text_mask_controls(place, "");
		for (size_t bit = 0; bit < ARRAY_SIZE(words); bit++)
			if ((job.actions | (job.entry ? PROBE_ENTRY : 0)) & (1U << bit))
				fprintf(out, "%s %s\n", words[bit], place);
		if (job.actions & PROBE_UNWIND_START)
			fprintf(out, "unwind %s\n", place);
		points_describe(job.points | job.returned | job.returns | job.tail_call, place,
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

/* Its job, with the bits that describe the instruction. Also note where its trap can be sampled. */
static struct probe_job describe_to_bpf(const struct uprobe *probe, struct settings *settings)
{
	struct probe_traits traits = arch_probe_traits(probe->image, probe->address);
	struct probe_job job = job_of(probe);

	job.actions |= (traits.plain_return ? PROBE_ON_RET : 0) |
		       (traits.emulated ? PROBE_ON_EMULATED : 0);
	job.popped = traits.popped_before_return;
	for (size_t i = 0; i < traits.nr_distances; i++)
		settings->probe_distances[(probe->offset + traits.distances[i]) % PROBE_SLOTS] |=
			1U << traits.distances[i];
	return job;
}

int uprobes_configure(struct uprobes *uprobes, struct gate *gate)
{
	struct settings *settings = gate_settings(gate);

	if (!uprobes->count)
		return 0;
	for (size_t i = 0; i < uprobes->count; i++) {
		struct uprobe *probe = &uprobes->items[i];
		__u8 *slot = &settings->job_numbers[probe->offset % PROBE_SLOTS];
		struct probe_job job = describe_to_bpf(probe, settings);
		__u8 number = number_job(settings, &job);

		while (*slot && *slot != number && ++probe->set < MAX_PROBE_SETS)
			slot += PROBE_SLOTS;
		if (!number || probe->set == MAX_PROBE_SETS)
			return fail("the functions need too many kinds of probe\n  name fewer");
		*slot = number;
		settings->return_points |= job.entry;
		uprobes->nr_sets = MAX(uprobes->nr_sets, probe->set + 1);
	}
	/* The filter would look for the breakpoint in user memory. */
	if (!version_reads_user_in_interrupts(kernel_version()))
		memset(settings->probe_distances, 0, sizeof(settings->probe_distances));
	settings->entries_repeat = uprobes->entries_repeat;
	settings->has_probes = true;
	settings->sets_registers = kernel_lets_probes_set_registers();
	settings->shadow_stacks = arch_has_shadow_stacks();
	probe_cost_prepare(&uprobes->cost, settings);
	bpf_program__set_autoload(gate_programs(gate)->progs.perfgate_probe, true);
	bpf_program__set_autoload(gate_programs(gate)->progs.perfgate_switch, true);
	return 0;
}

static int attach_set(struct uprobes *uprobes, struct tracefs *tracefs, unsigned int set,
		      struct gate *gate)
{
	LIBBPF_OPTS(bpf_link_create_opts, options, .perf_event.bpf_cookie = set);
	int program = bpf_program__fd(gate_programs(gate)->progs.perfgate_probe);
	int id, event, link;

	for (size_t i = 0; i < uprobes->count; i++) {
		const struct uprobe *probe = &uprobes->items[i];

		if (probe->set == set && tracefs_add_uprobe(tracefs, set, image_fd(probe->image),
							    probe->offset, probe->semaphore_offset))
			return fail(
				"cannot probe %s for %s: %s\n  the kernel needs CONFIG_UPROBE_EVENTS, and the file a file system that allows probes",
				image_name(probe->image), probe->uses.items[0].span->typed,
				strerror(errno));
	}
	for (int kind = 0; !set && uprobes->cost.ready && kind < NR_HIT_KINDS; kind++)
		if (tracefs_add_uprobe(tracefs, set, uprobes->cost.file,
				       uprobes->cost.offsets[kind], 0))
			probe_cost_free(&uprobes->cost);
	id = tracefs_set_id(tracefs, set);
	event = id < 0 ? -1 : reach_add_event(&uprobes->reach, gate, id);
	if (event < 0)
		return fail_bpf("open the probes' event");
	/* The program belongs to the probes, and runs whether or not an event is enabled. */
	link = bpf_link_create(program, event, BPF_PERF_EVENT, &options);
	if (link < 0)
		return fail_bpf("attach a BPF program to the probes");
	gate_hold(gate, link);
	return 0;
}

int uprobes_attach(struct uprobes *uprobes, struct tracefs *tracefs, struct gate *gate,
		   const struct target *target)
{
	if (uprobes->count && tracefs_open(tracefs, gate_id(gate)))
		return -1;
	for (unsigned int set = 0; set < uprobes->nr_sets; set++)
		if (attach_set(uprobes, tracefs, set, gate))
			return -1;
	if (uprobes->count && tracefs_seal(tracefs))
		return fail_bpf("seal the probes' events");
	probe_cost_measure(&uprobes->cost);
	if (reach_target(&uprobes->reach, gate, target))
		return -1;
	if (uprobes->count && reach_is_empty(&uprobes->reach))
		return fail("the target has ended\n  give -p a process that is running");
	semaphores_raise(&uprobes->loader, uprobes, target);
	return 0;
}

bool uprobes_are_inherited(const struct uprobes *uprobes)
{
	return uprobes->reach.inherited;
}
