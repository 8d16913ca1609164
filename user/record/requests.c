// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <unistd.h>

#include "record/requests.h"
#include "util/text.h"

static void reset(struct request_context *context)
{
	struct window_counts windows = gate_windows(context->binding->gate);

	/* An open window stays counted, since its end will be. */
	windows.opened = windows.closed + windows.abandoned;
	context->windows_at_reset = windows;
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
	json_t *windows = json_pack("{sI sI sI sI}", "opened", opened, "closed", closed,
				    "abandoned", abandoned, "open", opened - closed - abandoned);

	return json_pack(
		"{ss si ss ss ss so so s{sI}}", "name", context->name, "pid", getpid(), "engine",
		binding->engine->name, "switch", gate_is_on(binding->gate) ? "on" : "off", "scope",
		context->scope_all ? "all" : "thread", "output", text_to_json(context->output),
		"windows", windows, "samples", "dropped", dropped);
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
