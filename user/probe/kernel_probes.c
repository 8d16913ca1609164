// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <inttypes.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>

#include "gate/skeleton.h"
#include "probe/fentry.h"
#include "probe/kernel_probes.h"
#include "probe/points.h"
#include "util/diag.h"
#include "util/perf_event.h"

/* The most calls that a return probe can follow at once; the default is a handful. */
#define KRETPROBE_INSTANCES 4096

static int add_use(struct kernel_function *function, struct readings *readings,
		   const struct btf *btf, const struct span *span)
{
	struct arguments arguments;

	call_uses_add(&function->uses, span);
	arguments_of_kernel_function(&arguments, btf, function->name, span->at_return, false);
	if (readings_add(readings, &function->fentry_readings[span->at_return], span, &arguments))
		return -1;
	arguments_of_kernel_function(&arguments, btf, function->name, span->at_return, true);
	return readings_add(readings, &function->kprobe_readings[span->at_return], span,
			    &arguments);
}

int kernel_probes_add(struct kernel_probes *probes, struct readings *readings,
		      const struct btf *btf, const struct span *span, const char *name,
		      uint64_t address)
{
	struct kernel_function function = { .address = address, .span = span };

	for (size_t i = 0; i < probes->count; i++) {
		struct kernel_function *known = &probes->items[i];
		bool same_name = !strcmp(known->name, name);

		if (known->address == address && (address || same_name))
			return add_use(known, readings, btf, span);
		known->ambiguous |= same_name;
		function.ambiguous |= same_name;
	}
	if (probes->count == MAX_KERNEL_FUNCTIONS)
		return fail("more than %d kernel functions match\n  name fewer, or narrow the glob",
			    MAX_KERNEL_FUNCTIONS);
	function.name = xstrdup(name);
	list_add(probes, function);
	return add_use(&probes->items[probes->count - 1], readings, btf, span);
}

void kernel_probes_describe(const struct kernel_probes *probes, FILE *out)
{
	for (size_t i = 0; i < probes->count; i++) {
		char *place __free = xformat("kernel %s", probes->items[i].name);

		call_uses_describe(&probes->items[i].uses, place, out);
	}
}

void kernel_probes_configure(const struct kernel_probes *probes, struct gate *gate)
{
	struct programs *programs = gate_programs(gate);

	for (size_t i = 0; i < probes->count; i++) {
		const struct call_uses *uses = &probes->items[i].uses;

		gate_settings(gate)->kernel_functions |= uses->gated;
		if (uses->entry_points || uses->return_points)
			points_configure(gate);
	}
	if (!gate_settings(gate)->kernel_functions)
		return;
	bpf_program__set_autoload(programs->progs.perfgate_fentry, true);
	bpf_program__set_autoload(programs->progs.perfgate_fexit, true);
	bpf_program__set_autoload(programs->progs.perfgate_kprobe, true);
	bpf_program__set_autoload(programs->progs.perfgate_kreturn, true);
}

/* Those that close a window come before those that open it. */
static void list_hooks(const struct kernel_function *function, const struct gate *gate,
		       const struct bpf_program *on_entry, const struct bpf_program *on_return,
		       const uint16_t readings[2], struct hooks *hooks)
{
	const struct bpf_program *point = points_program(gate);
	const struct call_uses *uses = &function->uses;

	if (uses->return_points)
		list_add(hooks, (struct hook){ function->name, point, true, uses->return_points,
					       readings[1] });
	if (uses->entry_points)
		list_add(hooks, (struct hook){ function->name, point, false, uses->entry_points,
					       readings[0] });
	if (!uses->gated)
		return;
	list_add(hooks, (struct hook){ function->name, on_return, true, 0, 0 });
	list_add(hooks, (struct hook){ function->name, on_entry, false, 0, readings[0] });
}

static bool attach_by_fentry(const struct kernel_function *function, const struct btf *btf,
			     struct gate *gate)
{
	const struct programs *programs = gate_programs(gate);
	struct hooks hooks __cleanup(hooks_free) = {};

	list_hooks(function, gate, programs->progs.perfgate_fentry, programs->progs.perfgate_fexit,
		   function->fentry_readings, &hooks);
	return !function->ambiguous && fentry_attach(&hooks, btf, gate);
}

/* @number makes the event's name unique. */
static bool attach_kprobe(const struct kernel_function *function, size_t number,
			  const struct hook *hook, struct tracefs *tracefs, struct gate *gate)
{
	char *event __free =
		xformat("%s%zu_%u", hook->at_return ? "return" : "entry", number, hook->points);
	char *place __free = function->ambiguous ? xformat("0x%" PRIx64, function->address)
						 : xstrdup(function->name);
	const struct program_kind kind = { .type = BPF_PROG_TYPE_KPROBE };
	int program __close = points_load_copy(hook->model, kind, hook->points, hook->readings);
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT };
	int fd __close = -1, id = -1;

	if (!tracefs_add_kprobe(tracefs, event, place, hook->at_return ? KRETPROBE_INSTANCES : 0))
		id = tracefs_event_id(tracefs, event);
	attr.config = id;
	if (id >= 0)
		fd = perf_event_open_disabled(attr, -1, sched_getcpu());
	if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_BPF, program))
		return false;
	gate_hold_program(gate, take_fd(&program));
	gate_hold(gate, take_fd(&fd));
	return true;
}

static int report_no_kprobe(const struct kernel_function *function)
{
	if (function->span->method == METHOD_KPROBE)
		return fail("no kprobe works, so kernel:FUNC needs fentry\n"
			    "  boot a kernel with CONFIG_KPROBE_EVENTS, and without lockdown");
	return fail(
		"cannot gate the kernel's %s: neither fentry nor a kprobe attaches to it\n"
		"  gate its caller or a system call; the kernel needs CONFIG_FUNCTION_TRACER or\n"
		"  CONFIG_KPROBE_EVENTS, and refuses functions marked notrace",
		function->name);
}

static int attach_function(struct kernel_probes *probes, size_t number, const struct btf *btf,
			   struct tracefs *tracefs, struct gate *gate)
{
	const struct kernel_function *function = &probes->items[number];
	const struct programs *programs = gate_programs(gate);
	struct hooks hooks __cleanup(hooks_free) = {};

	if (function->span->method != METHOD_KPROBE && attach_by_fentry(function, btf, gate))
		return 0;
	if (function->span->method == METHOD_FENTRY)
		return fail("no fentry program attaches, so kernel:FUNC needs kprobes\n"
			    "  boot a kernel that has CONFIG_FUNCTION_TRACER and allows fentry");
	if (tracefs_open(tracefs, gate_id(gate)))
		return -1;
	probes->has_kprobes = true;
	list_hooks(function, gate, programs->progs.perfgate_kprobe,
		   programs->progs.perfgate_kreturn, function->kprobe_readings, &hooks);
	for (size_t i = 0; i < hooks.count; i++)
		if (!attach_kprobe(function, number, &hooks.items[i], tracefs, gate))
			return report_no_kprobe(function);
	return 0;
}

int kernel_probes_attach(struct kernel_probes *probes, struct tracefs *tracefs, struct gate *gate)
{
	struct btf *btf = probes->count ? btf__load_vmlinux_btf() : NULL;
	int error = 0;

	for (size_t i = 0; i < probes->count && !error; i++)
		error = attach_function(probes, i, btf, tracefs, gate);
	btf__free(btf);
	return error;
}

void kernel_probes_free(struct kernel_probes *probes)
{
	for (size_t i = 0; i < probes->count; i++)
		free(probes->items[i].name);
	free(probes->items);
}
