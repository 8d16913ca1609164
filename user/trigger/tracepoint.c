// SPDX-License-Identifier: GPL-2.0-only
/* tracepoint:SYSTEM:NAME */
#include <fnmatch.h>
#include <string.h>

#include "probe/tracefs.h"
#include "trigger/kind.h"
#include "util/diag.h"
#include "util/text.h"

/* tracefs makes the syscalls:* events out of the two raw tracepoints that syscall:NAME uses. */
static int tracepoint_parse(struct span *span, const struct spans *earlier __maybe_unused)
{
	const char *entry = text_after(span->name, "syscalls:sys_enter_");
	const char *exit = text_after(span->name, "syscalls:sys_exit_");
	const char *call = entry ?: exit;

	if (!call)
		return 0;
	span->kind = &syscall_trigger;
	span->at_return = exit;
	memmove(span->name, call, strlen(call) + 1);
	return 0;
}

static int tracepoint_resolve(void *state __maybe_unused, const struct span *span,
			      const struct trigger_context *context)
{
	FILE *events __fclose = tracefs_list_events();
	struct suggestion suggestion = { .typed = span->name };
	char *line __free = NULL, *hint __free = NULL;
	bool found = false;
	size_t size = 0;

	if (!strchr(span->name, ':'))
		return fail("'%s' is not a tracepoint's whole name\n"
			    "  write tracepoint:SYSTEM:NAME, as 'perf list tracepoint' shows it",
			    span->name);
	/* Without tracefs, only attaching can tell whether it exists. */
	if (!events)
		return probes_add_tracepoint(context->probes, span, span->name);
	while (getline(&line, &size, events) > 0) {
		line[strcspn(line, "\n")] = '\0';
		if (fnmatch(span->name, line, 0)) {
			suggestion_offer(&suggestion, line);
			continue;
		}
		if (probes_add_tracepoint(context->probes, span, line))
			return -1;
		found = true;
	}
	if (found)
		return 0;
	hint = suggestion_hint(&suggestion,
			       "tracepoint:", "'perf list tracepoint' shows this kernel's");
	return fail("no tracepoint '%s'\n  %s", span->name, hint);
}

static int add_trial(struct spans *spans)
{
	return spans_add_from(spans, "tracepoint:raw_syscalls:sys_enter")
		       ?: spans_add_to(spans, "tracepoint:raw_syscalls:sys_exit");
}

const struct trigger_kind tracepoint_trigger = {
	.syntax = { .naming = NAMED_BY_PREFIX, .word = "tracepoint:", .form = "tracepoint:SYSTEM:NAME", },
	.trials = { { "tracepoint", "tracepoint:SYSTEM:NAME", NEEDS_ONLY_THE_GATE, add_trial } },
	.nr_trials = 1,
	.parse = tracepoint_parse,
	.resolve = tracepoint_resolve,
};
