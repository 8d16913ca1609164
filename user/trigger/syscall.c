// SPDX-License-Identifier: GPL-2.0-only
/* syscall:NAME */
#include <fnmatch.h>

#include "gate/programs.h"
#include "trigger/points.h"
#include "trigger/trigger.h"
#include "util/diag.h"

static const char *const names[MAX_SYSCALLS] = {
#include "syscall_names.h"
};

static void add_use(struct syscall_job *job, const struct use *use)
{
	job->used = true;
	job->gated |= !use->point;
	*(use->at_return ? &job->return_points : &job->entry_points) |= use->point;
}

static int syscall_resolve(struct triggers *triggers, const char *name, const struct use *use)
{
	struct suggestion suggestion = { .typed = text_after(name, "sys_") ?: name };
	char *hint __free = NULL;
	bool found = false;
	long number;

	if (text_to_number(name, MAX_SYSCALLS - 1, &number)) {
		add_use(&triggers->syscalls[number], use);
		return 0;
	}
	for (int nr = 0; nr < MAX_SYSCALLS; nr++) {
		if (!names[nr])
			continue;
		if (!fnmatch(name, names[nr], 0)) {
			add_use(&triggers->syscalls[nr], use);
			found = true;
		}
		suggestion_offer(&suggestion, names[nr]);
	}
	if (found)
		return 0;
	hint = suggestion_hint(&suggestion, "syscall:",
			       "see syscalls(2) for the names, or give a number below 1024");
	return fail("no system call '%s'\n  %s", name, hint);
}

static void syscall_describe(const struct triggers *triggers, FILE *out)
{
	for (int nr = 0; nr < MAX_SYSCALLS; nr++) {
		const struct syscall_job *job = &triggers->syscalls[nr];
		char *place __free = xformat("syscall %s %d", names[nr] ?: "?", nr);

		if (job->gated)
			fprintf(out, "%s\n", place);
		points_describe(job->entry_points | job->return_points, place, out);
	}
}

static void syscall_configure(struct triggers *triggers, struct gate *gate)
{
	struct programs *programs = gate_programs(gate);

	memcpy(gate_settings(gate)->syscalls, triggers->syscalls, sizeof(triggers->syscalls));
	bpf_program__set_autoload(programs->progs.perfgate_sys_enter, true);
	bpf_program__set_autoload(programs->progs.perfgate_sys_exit, true);
}

static int syscall_attach(struct triggers *triggers __maybe_unused, struct gate *gate)
{
	return gate_attach(gate, gate_programs(gate)->progs.perfgate_sys_enter);
}

const struct trigger_kind syscall_trigger = {
	.prefix = "syscall:",
	.why_unopened =
		"no recorded thread made the system call\n"
		"  libc may use another one (openat for open) or the vDSO; strace -c shows which",
	.resolve = syscall_resolve,
	.describe = syscall_describe,
	.configure = syscall_configure,
	.attach = syscall_attach,
};
