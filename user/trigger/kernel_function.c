// SPDX-License-Identifier: GPL-2.0-only
/* kernel:FUNC */
#include "arch/arch.h"
#include "symbols/kallsyms.h"
#include "trigger/kind.h"
#include "trigger/trial.h"

static int kernel_resolve(void *state __maybe_unused, const struct span *span,
			  const struct trigger_context *context)
{
	struct kernel_symbols found __cleanup(kernel_symbols_free) = {};
	int error = kallsyms_find(span->name, false, &found);

	for (size_t i = 0; i < found.count && !error; i++)
		error = probes_add_kernel(context->probes, span, found.items[i].name,
					  found.items[i].address);
	return error;
}

static int add_trial(struct spans *spans, enum kernel_method method)
{
	char *function __free = arch_syscall_function(TRIAL_SYSCALL);
	char *name __free = xformat("kernel:%s", function);

	if (spans_add_in(spans, name))
		return -1;
	spans->items[spans->count - 1].method = method;
	return 0;
}

static int add_fentry_trial(struct spans *spans)
{
	return add_trial(spans, METHOD_FENTRY);
}

static int add_kprobe_trial(struct spans *spans)
{
	return add_trial(spans, METHOD_KPROBE);
}

const struct trigger_kind kernel_trigger = {
	.syntax = { .naming = NAMED_BY_PREFIX, .word = "kernel:", .form = "kernel:FUNC", .names_calls = true, },
	.why_unopened = "no recorded thread called the kernel function\n"
			"  it may be inlined into its callers, or run in a kernel thread; try -a",
	.trials = { { "kernel_fentry", "kernel:FUNC by fentry",
		      "a kernel with CONFIG_FUNCTION_TRACER", add_fentry_trial },
		    { "kernel_kprobe", "kernel:FUNC by kprobe",
		      "root, and a kernel with CONFIG_KPROBE_EVENTS", add_kprobe_trial } },
	.nr_trials = 2,
	.resolve = kernel_resolve,
};
