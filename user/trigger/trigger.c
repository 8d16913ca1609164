// SPDX-License-Identifier: GPL-2.0-only
#include "trigger/trigger.h"
#include "util/diag.h"

/* The last has no prefix, and takes what is left. */
static const struct trigger_kind *const kinds[] = { &syscall_trigger, &kernel_trigger,
						    &function_trigger };

static bool uses(const struct triggers *triggers, size_t kind)
{
	return triggers->kinds & (1U << kind);
}

int triggers_add(struct triggers *triggers, const char *span, const struct target *target)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		const char *name = text_after(span, kinds[i]->prefix);

		/* syscall::f is a C++ name. */
		if (!name || (name != span && *name == ':'))
			continue;
		if (!*name)
			break;
		triggers->kinds |= 1U << i;
		return kinds[i]->resolve(triggers, name, target);
	}
	return fail("--in '%s' names nothing\n  give FUNC, FILE:FUNC, kernel:FUNC or syscall:NAME",
		    span);
}

void triggers_describe(const struct triggers *triggers, FILE *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (uses(triggers, i))
			kinds[i]->describe(triggers, out);
}

int triggers_configure(struct triggers *triggers, struct gate *gate)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (uses(triggers, i) && kinds[i]->configure(triggers, gate))
			return -1;
	return 0;
}

int triggers_attach(struct triggers *triggers, struct gate *gate, const struct target *target)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (uses(triggers, i) && kinds[i]->attach(triggers, gate, target))
			return -1;
	return 0;
}

int triggers_need_tracefs(struct triggers *triggers, const struct gate *gate)
{
	triggers->tracefs = triggers->tracefs ?: tracefs_open(gate_id(gate));
	return triggers->tracefs ? 0 : -1;
}

uint64_t triggers_missed(const struct triggers *triggers)
{
	uint64_t missed = 0;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (uses(triggers, i) && kinds[i]->missed)
			missed += kinds[i]->missed(triggers);
	return missed;
}

void triggers_warn_unopened(const struct triggers *triggers)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (uses(triggers, i))
			diag_warn("the gate never opened: %s", kinds[i]->why_unopened);
}

void triggers_free(struct triggers *triggers)
{
	tracefs_close(triggers->tracefs);
	for (size_t i = 0; i < triggers->kernel.count; i++)
		free(triggers->kernel.items[i].name);
	free(triggers->kernel.items);
	free(triggers->uprobes.items);
	image_set_free(&triggers->images);
	*triggers = (struct triggers){};
}
