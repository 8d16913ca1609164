// SPDX-License-Identifier: GPL-2.0-only
/* syscall:NAME */
#include <bpf/btf.h>
#include <fnmatch.h>

#include "gate/skeleton.h"
#include "probe/fentry.h"
#include "probe/points.h"
#include "trigger/trigger.h"
#include "util/diag.h"

/* Each takes the kernel some milliseconds to hook. */
#define MAX_HOOKED_CALLS 8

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

/* Points stay with the tracepoints, which also see a new thread return from its clone(). */
static bool can_hook(const struct triggers *triggers)
{
	int calls = 0;

	for (int nr = 0; nr < MAX_SYSCALLS; nr++) {
		const struct syscall_job *job = &triggers->syscalls[nr];

		if (job->entry_points || job->return_points || (job->gated && !names[nr]))
			return false;
		calls += job->gated;
	}
	return calls <= MAX_HOOKED_CALLS;
}

static char *function_of(const char *call)
{
	/* The kernel keeps these names for older calls. */
	static const char *const renamed[][2] = {
		{ "stat", "newstat" },	 { "fstat", "newfstat" },      { "lstat", "newlstat" },
		{ "uname", "newuname" }, { "sendfile", "sendfile64" }, { "umount2", "umount" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(renamed); i++)
		if (!strcmp(call, renamed[i][0]))
			call = renamed[i][1];
	return xformat("__x64_sys_%s", call);
}

static bool hook_functions(const struct triggers *triggers, struct gate *gate)
{
	const struct programs *programs = gate_programs(gate);
	struct strings functions __cleanup(strings_free) = {};
	struct hooks hooks __cleanup(hooks_free) = {};
	struct btf *btf = btf__load_vmlinux_btf();
	bool hooked;

	for (int nr = 0; nr < MAX_SYSCALLS; nr++)
		if (triggers->syscalls[nr].gated)
			strings_take(&functions, function_of(names[nr]));
	for (size_t i = 0; i < functions.count; i++) {
		list_add(&hooks, (struct hook){ functions.items[i],
						programs->progs.perfgate_call_out, true, 0 });
		list_add(&hooks, (struct hook){ functions.items[i],
						programs->progs.perfgate_call_in, false, 0 });
	}
	/* If the kernel runs 32-bit code, its calls must not go unremarked. */
	if (btf && btf__find_by_name_kind(btf, "__ia32_compat_sys_execve", BTF_KIND_FUNC) > 0)
		list_add(&hooks, (struct hook){ "ia32_sys_call", programs->progs.perfgate_call_32,
						false, 0 });
	hooked = hooks_attach(&hooks, btf, gate);
	btf__free(btf);
	return hooked;
}

static void syscall_configure(struct triggers *triggers, struct gate *gate)
{
	struct programs *programs = gate_programs(gate);

	memcpy(gate_settings(gate)->syscalls, triggers->syscalls, sizeof(triggers->syscalls));
	bpf_program__set_autoload(programs->progs.perfgate_sys_enter, true);
	bpf_program__set_autoload(programs->progs.perfgate_sys_exit, true);
	bpf_program__set_autoload(programs->progs.perfgate_call_in, can_hook(triggers));
	bpf_program__set_autoload(programs->progs.perfgate_call_out, can_hook(triggers));
	bpf_program__set_autoload(programs->progs.perfgate_call_32, can_hook(triggers));
}

/* The tracepoints put every system call on the machine on a slower path. */
static int syscall_attach(struct triggers *triggers, struct gate *gate)
{
	if (can_hook(triggers) && hook_functions(triggers, gate))
		return 0;
	return triggers_need_sys_exit(triggers, gate)
		       ?: gate_attach(gate, gate_programs(gate)->progs.perfgate_sys_enter);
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
