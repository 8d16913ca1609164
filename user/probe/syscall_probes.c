// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/btf.h>

#include "arch/arch.h"
#include "gate/skeleton.h"
#include "probe/fentry.h"
#include "probe/points.h"
#include "probe/syscall_probes.h"

/* Each takes the kernel some milliseconds to hook. */
#define MAX_FENTRY_CALLS 8

int syscall_probes_add(struct syscall_probes *probes, struct readings *readings,
		       const struct span *span, int nr)
{
	struct arguments arguments;

	probes->any = true;
	call_uses_add(&probes->calls[nr], span);
	arguments_of_syscall(&arguments, arch_syscall_name(nr) ?: span->name, span->at_return);
	return readings_add(readings, &probes->readings[nr][span->at_return], span, &arguments);
}

void syscall_probes_describe(const struct syscall_probes *probes, FILE *out)
{
	for (int nr = 0; nr < MAX_SYSCALLS; nr++) {
		char *place __free = xformat("syscall %s %d", arch_syscall_name(nr) ?: "?", nr);

		call_uses_describe(&probes->calls[nr], place, out);
	}
}

/* Points stay with the tracepoints, which also see a new thread return from its clone(). */
static bool suits_fentry(const struct syscall_probes *probes)
{
	int calls = 0;

	for (int nr = 0; nr < MAX_SYSCALLS; nr++) {
		const struct call_uses *uses = &probes->calls[nr];

		if (uses->entry_points || uses->return_points ||
		    (uses->gated && !arch_syscall_name(nr)))
			return false;
		calls += uses->gated;
	}
	return calls && calls <= MAX_FENTRY_CALLS;
}

static bool attach_by_fentry(const struct syscall_probes *probes, struct gate *gate)
{
	const struct programs *programs = gate_programs(gate);
	struct strings functions __cleanup(strings_free) = {};
	struct hooks hooks __cleanup(hooks_free) = {};
	struct btf *btf = btf__load_vmlinux_btf();
	const char *compat = btf ? arch_compat_syscall_function(btf) : NULL;
	bool attached;

	for (int nr = 0; nr < MAX_SYSCALLS; nr++) {
		char *function;

		if (!probes->calls[nr].gated)
			continue;
		function = arch_syscall_function(arch_syscall_name(nr));
		strings_take(&functions, function);
		list_add(&hooks, (struct hook){ function, programs->progs.perfgate_call_out,
						.at_return = true });
		list_add(&hooks, (struct hook){ function, programs->progs.perfgate_call_in,
						.readings = probes->readings[nr][0] });
	}
	/* Calls by 32-bit code open no window, so they are counted for a warning. */
	if (compat)
		list_add(&hooks, (struct hook){ compat, programs->progs.perfgate_call_32,
						.at_return = false });
	attached = fentry_attach(&hooks, btf, gate);
	btf__free(btf);
	return attached;
}

void syscall_probes_configure(const struct syscall_probes *probes, struct gate *gate)
{
	struct programs *programs = gate_programs(gate);
	bool by_fentry = suits_fentry(probes);

	for (int nr = 0; nr < MAX_SYSCALLS; nr++) {
		const struct call_uses *uses = &probes->calls[nr];

		gate_settings(gate)->syscalls[nr] = (struct syscall_job){
			.entry_points = uses->entry_points,
			.return_points = uses->return_points,
			.gated = uses->gated,
			.used = uses->gated || uses->entry_points || uses->return_points,
			.entry_readings = probes->readings[nr][0],
			.return_readings = probes->readings[nr][1],
		};
	}
	bpf_program__set_autoload(programs->progs.perfgate_sys_enter, probes->any);
	bpf_program__set_autoload(programs->progs.perfgate_sys_exit,
				  probes->any || probes->every_exit);
	bpf_program__set_autoload(programs->progs.perfgate_call_in, by_fentry);
	bpf_program__set_autoload(programs->progs.perfgate_call_out, by_fentry);
	bpf_program__set_autoload(programs->progs.perfgate_call_32, by_fentry);
}

int syscall_probes_attach(const struct syscall_probes *probes, struct gate *gate)
{
	const struct programs *programs = gate_programs(gate);
	/* The tracepoints put every system call on the machine on a slower path. */
	bool by_tracepoints =
		probes->any && !(suits_fentry(probes) && attach_by_fentry(probes, gate));

	if ((by_tracepoints || probes->every_exit) &&
	    gate_attach(gate, programs->progs.perfgate_sys_exit))
		return -1;
	return by_tracepoints ? gate_attach(gate, programs->progs.perfgate_sys_enter) : 0;
}
