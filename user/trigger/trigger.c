// SPDX-License-Identifier: GPL-2.0-only
#include "trigger/trigger.h"
#include "util/diag.h"

/* The last has no prefix, and takes what is left. */
static const struct trigger_kind *const kinds[] = { &syscall_trigger, &function_trigger };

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
	return fail("--in '%s' names nothing\n  give FUNC, FILE:FUNC or syscall:NAME", span);
}

void triggers_describe(const struct triggers *triggers, FILE *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (uses(triggers, i))
			kinds[i]->describe(triggers, out);
}

void triggers_configure(const struct triggers *triggers, struct gate *gate)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (uses(triggers, i))
			kinds[i]->configure(triggers, gate);
}

int triggers_attach(struct triggers *triggers, struct gate *gate, const struct target *target)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (uses(triggers, i) && kinds[i]->attach(triggers, gate, target))
			return -1;
	return 0;
}

void triggers_warn_unopened(const struct triggers *triggers)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (uses(triggers, i))
			diag_warn("the gate never opened: %s", kinds[i]->why_unopened);
}

void triggers_free(struct triggers *triggers)
{
	uprobes_free(&triggers->uprobes);
	image_set_free(&triggers->images);
}
