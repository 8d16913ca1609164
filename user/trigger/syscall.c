// SPDX-License-Identifier: GPL-2.0-only
/* syscall:NAME */
#include <fnmatch.h>

#include "arch/arch.h"
#include "trigger/kind.h"
#include "trigger/trial.h"
#include "util/diag.h"
#include "util/text.h"

static int syscall_resolve(void *state __maybe_unused, const struct span *span,
			   const struct trigger_context *context)
{
	struct suggestion suggestion = { .typed = text_after(span->name, "sys_") ?: span->name };
	char *hint __free = NULL;
	bool found = false;
	long number;

	if (text_to_number(span->name, MAX_SYSCALLS - 1, &number)) {
		probes_add_syscall(context->probes, span, (int)number);
		return 0;
	}
	for (int nr = 0; nr < MAX_SYSCALLS; nr++) {
		const char *name = arch_syscall_name(nr);

		if (!name)
			continue;
		if (!fnmatch(span->name, name, 0)) {
			probes_add_syscall(context->probes, span, nr);
			found = true;
		}
		suggestion_offer(&suggestion, name);
	}
	if (found)
		return 0;
	hint = suggestion_hint(&suggestion, "syscall:",
			       "see syscalls(2) for the names, or give a number below 1024");
	return fail("no system call '%s'\n  %s", span->name, hint);
}

static int add_trial(struct spans *spans)
{
	return spans_add_in(spans, "syscall:" TRIAL_SYSCALL);
}

const struct trigger_kind syscall_trigger = {
	.syntax = { .naming = NAMED_BY_PREFIX, .word = "syscall:", .form = "syscall:NAME", .names_calls = true, },
	.why_unopened =
		"no recorded thread made the system call\n"
		"  libc may use another one (openat for open) or the vDSO; strace -c shows which",
	.trials = { { "syscall", "syscall:NAME", NEEDS_ONLY_THE_GATE, add_trial } },
	.nr_trials = 1,
	.resolve = syscall_resolve,
};
