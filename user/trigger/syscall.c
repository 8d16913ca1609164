// SPDX-License-Identifier: GPL-2.0-only
/* syscall:NAME */
#include "symbols/syscalls.h"
#include "trigger/kind.h"
#include "trigger/trial.h"

static int syscall_resolve(void *state __maybe_unused, const struct span *span,
			   const struct trigger_context *context)
{
	struct ints numbers __cleanup(ints_free) = {};
	int error = syscalls_find(span->name, &numbers);

	for (size_t i = 0; i < numbers.count && !error; i++)
		error = probes_add_syscall(context->probes, span, numbers.items[i]);
	return error;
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
