// SPDX-License-Identifier: GPL-2.0-only
/* --in syscall:NAME */
#include <fnmatch.h>

#include "gate/programs.h"
#include "trigger/trigger.h"
#include "util/diag.h"

static const char *const names[MAX_SYSCALLS] = {
#include "syscall_names.h"
};

static int syscall_resolve(struct triggers *triggers, const char *name,
			   const struct target *target __maybe_unused)
{
	struct suggestion suggestion = { .typed = text_after(name, "sys_") ?: name };
	char *hint __free = NULL;
	bool found = false;
	long number;

	if (text_to_number(name, MAX_SYSCALLS - 1, &number)) {
		triggers->syscalls[number] = true;
		return 0;
	}
	for (int nr = 0; nr < MAX_SYSCALLS; nr++) {
		if (!names[nr])
			continue;
		if (!fnmatch(name, names[nr], 0)) {
			triggers->syscalls[nr] = true;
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
	for (int nr = 0; nr < MAX_SYSCALLS; nr++)
		if (triggers->syscalls[nr])
			fprintf(out, "syscall %s %d\n", names[nr] ?: "?", nr);
}

static int syscall_configure(struct triggers *triggers, struct gate *gate)
{
	struct programs *programs = gate_programs(gate);

	for (int nr = 0; nr < MAX_SYSCALLS; nr++)
		programs->rodata->settings.syscalls[nr] = triggers->syscalls[nr];
	bpf_program__set_autoload(programs->progs.perfgate_sys_enter, true);
	bpf_program__set_autoload(programs->progs.perfgate_sys_exit, true);
	return 0;
}

static int syscall_attach(struct triggers *triggers __maybe_unused, struct gate *gate,
			  const struct target *target __maybe_unused)
{
	struct programs *programs = gate_programs(gate);

	if (gate_attach(gate, programs->progs.perfgate_sys_exit))
		return -1;
	return gate_attach(gate, programs->progs.perfgate_sys_enter);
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
