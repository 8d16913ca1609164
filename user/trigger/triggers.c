// SPDX-License-Identifier: GPL-2.0-only
#include "trigger/triggers.h"
#include "util/diag.h"

static struct trigger *trigger_of(struct triggers *triggers, const struct trigger_kind *kind)
{
	struct trigger trigger = { .kind = kind };

	for (size_t i = 0; i < triggers->count; i++)
		if (triggers->items[i].kind == kind)
			return &triggers->items[i];
	if (kind->state_size)
		trigger.state = xzalloc(kind->state_size);
	list_add(triggers, trigger);
	return &triggers->items[triggers->count - 1];
}

int triggers_plan(struct triggers *triggers, const struct trigger_context *context)
{
	triggers->nr_pairs = spans_count(context->spans, USE_TO);
	for (size_t i = 0; i < context->spans->count; i++) {
		const struct span *span = &context->spans->items[i];
		struct trigger *trigger = trigger_of(triggers, span->kind);

		trigger->opens_by_itself |= !span_is_point(span);
		if (span->kind->resolve(trigger->state, span, context))
			return -1;
	}
	return 0;
}

void triggers_describe(const struct triggers *triggers, FILE *out)
{
	for (size_t i = 0; i < triggers->count; i++)
		if (triggers->items[i].kind->describe)
			triggers->items[i].kind->describe(triggers->items[i].state, out);
}

void triggers_configure(struct triggers *triggers, struct gate *gate)
{
	gate_settings(gate)->nr_pairs = triggers->nr_pairs;
	for (size_t i = 0; i < triggers->count; i++)
		if (triggers->items[i].kind->configure)
			triggers->items[i].kind->configure(triggers->items[i].state, gate);
}

int triggers_attach(struct triggers *triggers, struct gate *gate)
{
	for (size_t i = 0; i < triggers->count; i++) {
		const struct trigger *trigger = &triggers->items[i];

		if (trigger->kind->attach && trigger->kind->attach(trigger->state, gate))
			return -1;
	}
	return 0;
}

void triggers_warn_unopened(const struct triggers *triggers)
{
	for (size_t i = 0; i < triggers->count; i++)
		if (triggers->items[i].opens_by_itself)
			diag_warn("the gate never opened: %s",
				  triggers->items[i].kind->why_unopened);
	if (triggers->nr_pairs)
		diag_warn(
			"the gate never opened: no recorded thread reached a --from point\n"
			"  it may be inlined, or be reached in another process, an interrupt or a kernel thread");
}

void triggers_free(struct triggers *triggers)
{
	for (size_t i = 0; i < triggers->count; i++) {
		if (triggers->items[i].kind->free)
			triggers->items[i].kind->free(triggers->items[i].state);
		free(triggers->items[i].state);
	}
	free(triggers->items);
	*triggers = (struct triggers){};
}
