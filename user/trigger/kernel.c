// SPDX-License-Identifier: GPL-2.0-only
/* --in kernel:FUNC */
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <inttypes.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "gate/kernel.h"
#include "gate/programs.h"
#include "symbols/spelling.h"
#include "trigger/trigger.h"
#include "util/diag.h"
#include "util/perf_event.h"

/* The most calls that a return probe can follow at once; the default is a handful. */
#define KRETPROBE_INSTANCES 4096

static int add_function(struct kernel_functions *functions, const char *name, uint64_t address)
{
	struct kernel_function function = { .address = address, .fentry = -1 };

	for (size_t i = 0; i < functions->count; i++) {
		struct kernel_function *known = &functions->items[i];
		bool same_name = !strcmp(known->name, name);

		/* Addresses are all 0 for a reader without privilege. */
		if (known->address == address && (address || same_name))
			return 0;
		known->ambiguous |= same_name;
		function.ambiguous |= same_name;
	}
	if (functions->count == MAX_KERNEL_FUNCTIONS)
		return fail("more than %d kernel functions match\n  name fewer, or narrow the glob",
			    MAX_KERNEL_FUNCTIONS);
	function.name = xstrdup(name);
	list_add(functions, function);
	return 0;
}

static int kernel_resolve(struct triggers *triggers, const char *pattern,
			  const struct target *target __maybe_unused)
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
		if (add_function(&triggers->kernel, name, address))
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
	for (size_t i = 0; i < triggers->kernel.count; i++)
		fprintf(out, "kernel %s\n", triggers->kernel.items[i].name);
}

static int kernel_configure(struct triggers *triggers __maybe_unused, struct gate *gate)
{
	struct programs *programs = gate_programs(gate);

	programs->rodata->settings.kernel_functions = true;
	bpf_program__set_autoload(programs->progs.perfgate_sys_exit, true);
	bpf_program__set_autoload(programs->progs.perfgate_fentry, true);
	bpf_program__set_autoload(programs->progs.perfgate_fexit, true);
	bpf_program__set_autoload(programs->progs.perfgate_kprobe, true);
	bpf_program__set_autoload(programs->progs.perfgate_kreturn, true);
	return 0;
}

/* Load a copy of @model for one function, and attach it. Adds the program, then its link. */
static int attach_copy(const struct bpf_program *model, enum bpf_attach_type type, int btf_id,
		       struct ints *fds)
{
	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = type,
		    .attach_btf_id = btf_id);
	int fd = bpf_prog_load(BPF_PROG_TYPE_TRACING, bpf_program__name(model), "GPL",
			       bpf_program__insns(model), bpf_program__insn_cnt(model), &options);

	if (fd < 0)
		return -1;
	list_add(fds, fd);
	fd = bpf_raw_tracepoint_open(NULL, fd);
	if (fd < 0)
		return -1;
	list_add(fds, fd);
	return 0;
}

/*
 * The kernel skips a program that interrupts itself. Two copies of the exit are
 * never both interrupted, so a call in an interrupt cannot leave its window open.
 */
static bool attach_trampoline(struct kernel_function *function, const struct btf *btf,
			      struct gate *gate)
{
	int id = btf && !function->ambiguous
			 ? btf__find_by_name_kind(btf, function->name, BTF_KIND_FUNC)
			 : -1;
	const struct programs *programs = gate_programs(gate);
	struct ints fds __cleanup(ints_close) = {};

	if (id <= 0 || attach_copy(programs->progs.perfgate_fexit, BPF_TRACE_FEXIT, id, &fds) ||
	    attach_copy(programs->progs.perfgate_fexit, BPF_TRACE_FEXIT, id, &fds) ||
	    attach_copy(programs->progs.perfgate_fentry, BPF_TRACE_FENTRY, id, &fds))
		return false;
	function->fentry = fds.items[fds.count - 2];
	for (size_t i = 0; i < fds.count; i++)
		gate_hold(gate, take_fd(&fds.items[i]));
	return true;
}

static int attach_kprobe(struct triggers *triggers, const struct kernel_function *function,
			 struct gate *gate, bool at_return)
{
	const struct programs *programs = gate_programs(gate);
	char *event __free = xformat("%s%zu", at_return ? "return" : "entry",
				     (size_t)(function - triggers->kernel.items));
	char *place __free = function->ambiguous ? xformat("0x%" PRIx64, function->address)
						 : xstrdup(function->name);
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT };
	int fd __close = -1, id = -1;

	if (!tracefs_add_kprobe(triggers->tracefs, event, place,
				at_return ? KRETPROBE_INSTANCES : 0))
		id = tracefs_event_id(triggers->tracefs, event);
	attr.config = id;
	if (id >= 0)
		fd = perf_event_open_disabled(attr, -1, sched_getcpu());
	if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_BPF,
			    bpf_program__fd(at_return ? programs->progs.perfgate_kreturn
						      : programs->progs.perfgate_kprobe)))
		return fail(
			"cannot gate the kernel's %s: neither fentry nor a kprobe attaches to it\n"
			"  gate its caller or a system call; the kernel needs CONFIG_FUNCTION_TRACER or\n"
			"  CONFIG_KPROBE_EVENTS, and refuses functions marked notrace",
			function->name);
	gate_hold(gate, take_fd(&fd));
	return 0;
}

static int kernel_attach(struct triggers *triggers, struct gate *gate,
			 const struct target *target __maybe_unused)
{
	struct btf *btf = btf__load_vmlinux_btf();
	struct programs *programs = gate_programs(gate);
	int error = 0;

	/* Unless the system call trigger has done so. */
	if (!bpf_program__autoload(programs->progs.perfgate_sys_enter))
		error = gate_attach(gate, programs->progs.perfgate_sys_exit);
	for (size_t i = 0; i < triggers->kernel.count && !error; i++) {
		struct kernel_function *function = &triggers->kernel.items[i];

		if (attach_trampoline(function, btf, gate))
			continue;
		triggers->kernel.has_kprobes = true;
		error = triggers_need_tracefs(triggers, gate) ?:
				attach_kprobe(triggers, function, gate, true) ?:
				attach_kprobe(triggers, function, gate, false);
	}
	btf__free(btf);
	return error;
}

static uint64_t kernel_missed(const struct triggers *triggers)
{
	const struct kernel_functions *functions = &triggers->kernel;
	uint64_t missed = functions->has_kprobes ? tracefs_missed_kprobes(triggers->tracefs) : 0;

	for (size_t i = 0; i < functions->count; i++)
		if (functions->items[i].fentry >= 0)
			missed += kernel_missed_runs(functions->items[i].fentry);
	return missed;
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
};
