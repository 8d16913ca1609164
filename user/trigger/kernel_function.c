// SPDX-License-Identifier: GPL-2.0-only
/* kernel:FUNC */
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <inttypes.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "gate/bpf_support.h"
#include "gate/skeleton.h"
#include "symbols/spelling.h"
#include "probe/fentry.h"
#include "probe/points.h"
#include "trigger/trigger.h"
#include "util/diag.h"
#include "util/perf_event.h"

/* The most calls that a return probe can follow at once; the default is a handful. */
#define KRETPROBE_INSTANCES 4096

static int add_use(struct kernel_function *function, const struct use *use)
{
	function->gated |= !use->point;
	*(use->at_return ? &function->return_points : &function->entry_points) |= use->point;
	return 0;
}

static int add_function(struct kernel_functions *functions, const char *name, uint64_t address,
			const struct use *use)
{
	struct kernel_function function = { .address = address };

	for (size_t i = 0; i < functions->count; i++) {
		struct kernel_function *known = &functions->items[i];
		bool same_name = !strcmp(known->name, name);

		/* Addresses are all 0 for a reader without privilege. */
		if (known->address == address && (address || same_name))
			return add_use(known, use);
		known->ambiguous |= same_name;
		function.ambiguous |= same_name;
	}
	if (functions->count == MAX_KERNEL_FUNCTIONS)
		return fail("more than %d kernel functions match\n  name fewer, or narrow the glob",
			    MAX_KERNEL_FUNCTIONS);
	function.name = xstrdup(name);
	list_add(functions, function);
	return add_use(&functions->items[functions->count - 1], use);
}

static int kernel_resolve(struct triggers *triggers, const char *pattern, const struct use *use)
{
	FILE *symbols __fclose = fopen("/proc/kallsyms", "re");
	struct suggestion suggestion = { .typed = pattern };
	char *line __free = NULL, *hint __free = NULL;
	struct spelling spelling __cleanup(spelling_free) = {};
	bool found = false;
	size_t size = 0;

	spelling_init(&spelling, pattern, true);
	if (!symbols)
		return fail("cannot read /proc/kallsyms: %s\n  boot a kernel with CONFIG_KALLSYMS",
			    strerror(errno));
	/* "ADDRESS TYPE NAME", and "\t[MODULE]" if it is in one. */
	while (getline(&line, &size, symbols) > 0) {
		char *rest;
		uint64_t address = strtoull(line, &rest, 16);
		char *name = rest + MIN(strlen(rest), strlen(" T "));

		name[strcspn(name, "\t\n")] = '\0';
		if (!*name || !strchr("tTW", rest[1]) || text_after(name, "__pfx_") ||
		    text_after(name, "__cfi_"))
			continue;
		if (!spelling_matches(&spelling, name)) {
			if (!found)
				suggestion_offer(&suggestion, name);
			continue;
		}
		if (add_function(&triggers->kernel, name, address, use))
			return -1;
		found = true;
	}
	if (found)
		return 0;
	hint = suggestion_hint(
		&suggestion, "kernel:",
		"it may be inlined, or in a module that is not loaded; see /proc/kallsyms");
	return fail("no function '%s' in the kernel\n  %s", pattern, hint);
}

static void kernel_describe(const struct triggers *triggers, FILE *out)
{
	for (size_t i = 0; i < triggers->kernel.count; i++) {
		const struct kernel_function *function = &triggers->kernel.items[i];
		char *place __free = xformat("kernel %s", function->name);

		if (function->gated)
			fprintf(out, "%s\n", place);
		points_describe(function->entry_points | function->return_points, place, out);
	}
}

static void kernel_configure(struct triggers *triggers, struct gate *gate)
{
	struct programs *programs = gate_programs(gate);

	for (size_t i = 0; i < triggers->kernel.count; i++) {
		const struct kernel_function *function = &triggers->kernel.items[i];

		gate_settings(gate)->kernel_functions |= function->gated;
		if (function->entry_points || function->return_points)
			bpf_program__set_autoload(programs->progs.perfgate_point, true);
	}
	if (!gate_settings(gate)->kernel_functions)
		return;
	bpf_program__set_autoload(programs->progs.perfgate_sys_exit, true);
	bpf_program__set_autoload(programs->progs.perfgate_fentry, true);
	bpf_program__set_autoload(programs->progs.perfgate_fexit, true);
	bpf_program__set_autoload(programs->progs.perfgate_kprobe, true);
	bpf_program__set_autoload(programs->progs.perfgate_kreturn, true);
}

/* Those that close a window come before those that open it. */
static void list_hooks(const struct kernel_function *function, const struct programs *programs,
		       bool for_kprobes, struct hooks *hooks)
{
	const struct bpf_program *point = programs->progs.perfgate_point;
	const char *name = function->name;

	if (function->return_points)
		list_add(hooks, (struct hook){ name, point, true, function->return_points });
	if (function->entry_points)
		list_add(hooks, (struct hook){ name, point, false, function->entry_points });
	if (!function->gated)
		return;
	list_add(hooks, (struct hook){ name,
				       for_kprobes ? programs->progs.perfgate_kreturn
						   : programs->progs.perfgate_fexit,
				       true, 0 });
	list_add(hooks, (struct hook){ name,
				       for_kprobes ? programs->progs.perfgate_kprobe
						   : programs->progs.perfgate_fentry,
				       false, 0 });
}

static int attach_kprobe(struct triggers *triggers, const struct kernel_function *function,
			 const struct hook *hook, struct gate *gate)
{
	char *event __free = xformat("%s%zu_%u", hook->at_return ? "return" : "entry",
				     (size_t)(function - triggers->kernel.items), hook->points);
	char *place __free = function->ambiguous ? xformat("0x%" PRIx64, function->address)
						 : xstrdup(function->name);
	const struct program_kind kind = { .type = BPF_PROG_TYPE_KPROBE };
	int program __close = points_load_copy(hook->model, kind, hook->points);
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT };
	int fd __close = -1, id = -1;

	if (!tracefs_add_kprobe(triggers->tracefs, event, place,
				hook->at_return ? KRETPROBE_INSTANCES : 0))
		id = tracefs_event_id(triggers->tracefs, event);
	attr.config = id;
	if (id >= 0)
		fd = perf_event_open_disabled(attr, -1, sched_getcpu());
	if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_BPF, program))
		return fail(
			"cannot gate the kernel's %s: neither fentry nor a kprobe attaches to it\n"
			"  gate its caller or a system call; the kernel needs CONFIG_FUNCTION_TRACER or\n"
			"  CONFIG_KPROBE_EVENTS, and refuses functions marked notrace",
			function->name);
	gate_hold_program(gate, take_fd(&program));
	gate_hold(gate, take_fd(&fd));
	return 0;
}

static int attach_function(struct triggers *triggers, const struct kernel_function *function,
			   const struct btf *btf, struct gate *gate)
{
	struct hooks hooks __cleanup(hooks_free) = {};

	list_hooks(function, gate_programs(gate), false, &hooks);
	if (!function->ambiguous && hooks_attach(&hooks, btf, gate))
		return 0;
	hooks.count = 0;
	list_hooks(function, gate_programs(gate), true, &hooks);
	triggers->kernel.has_kprobes = true;
	for (size_t i = 0; i < hooks.count; i++)
		if (triggers_need_tracefs(triggers, gate) ||
		    attach_kprobe(triggers, function, &hooks.items[i], gate))
			return -1;
	return 0;
}

static int kernel_attach(struct triggers *triggers, struct gate *gate)
{
	struct btf *btf = triggers->kernel.kprobes_only ? NULL : btf__load_vmlinux_btf();
	int error =
		gate_settings(gate)->kernel_functions ? triggers_need_sys_exit(triggers, gate) : 0;

	for (size_t i = 0; i < triggers->kernel.count && !error; i++)
		error = attach_function(triggers, &triggers->kernel.items[i], btf, gate);
	btf__free(btf);
	return error;
}

static uint64_t kernel_missed(const struct triggers *triggers)
{
	return triggers->kernel.has_kprobes ? tracefs_missed_kprobes(triggers->tracefs) : 0;
}

static void kernel_free(struct triggers *triggers)
{
	for (size_t i = 0; i < triggers->kernel.count; i++)
		free(triggers->kernel.items[i].name);
	free(triggers->kernel.items);
}

const struct trigger_kind kernel_trigger = {
	.prefix = "kernel:",
	.why_unopened = "no recorded thread called the kernel function\n"
			"  it may be inlined into its callers, or run in a kernel thread; try -a",
	.resolve = kernel_resolve,
	.describe = kernel_describe,
	.configure = kernel_configure,
	.attach = kernel_attach,
	.missed = kernel_missed,
	.free = kernel_free,
};
