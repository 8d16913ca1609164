// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <unistd.h>

#include "gating/requests.h"
#include "util/text.h"

static void reset(struct request_context *context)
{
	context->windows_at_reset = gate_windows(context->binding->gate);
	context->dropped_at_reset = binding_dropped(context->binding);
}

static json_t *status(const struct request_context *context)
{
	const struct binding *binding = context->binding;
	struct window_counts now = gate_windows(binding->gate);
	json_int_t opened = (json_int_t)(now.opened - context->windows_at_reset.opened);
	json_int_t closed = (json_int_t)(now.closed - context->windows_at_reset.closed);
	json_int_t abandoned = (json_int_t)(now.abandoned - context->windows_at_reset.abandoned);
	json_int_t dropped = (json_int_t)(binding_dropped(binding) - context->dropped_at_reset);
	json_t *windows =
		json_pack("{s:I, s:I, s:I, s:I}", "opened", opened, "closed", closed, "abandoned",
			  abandoned, "open", (json_int_t)(now.opened - now.closed - now.abandoned));

	return json_pack("{s:s, s:i, s:s, s:s, s:s, s:o, s:o, s:{s:I}}", "name", context->name,
			 "pid", getpid(), "engine", binding->engine->name, "switch",
			 gate_is_on(binding->gate) ? "on" : "off", "scope",
			 context->scope_all ? "all" : "thread", "output",
			 text_to_json(context->output), "windows", windows, "samples", "dropped",
			 dropped);
}

json_t *requests_answer(const char *request, void *context)
{
	struct gate *gate = ((struct request_context *)context)->binding->gate;

	if (!strcmp(request, "on") || !strcmp(request, "off")) {
		if (gate_switch(gate, !strcmp(request, "on")))
			return NULL;
	} else if (!strcmp(request, "reset")) {
		reset(context);
	} else if (strcmp(request, "status") != 0) {
		return NULL;
	}
	return status(context);
}
