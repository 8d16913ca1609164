// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "gate/skeleton.h"
#include "trigger/trigger.h"
#include "util/diag.h"

#define RETURN_SUFFIX "%return"
#define SPAN_FORMS "FUNC, FILE:FUNC, kernel:FUNC or syscall:NAME"

/* A name goes to the first whose prefix it has. Functions have none, and take what is left. */
static const struct trigger_kind *const kinds[] = {
	&syscall_trigger,  &kernel_trigger, &tracepoint_trigger, &usdt_trigger,
	&function_trigger, &app_trigger,    &program_trigger,
};

static bool uses(const struct triggers *triggers, size_t kind)
{
	return triggers->kinds & (1U << kind);
}

static int add_kind(struct triggers *triggers, const struct trigger_kind *kind, const char *name,
		    const struct use *use)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		triggers->kinds |= (kinds[i] == kind) << i;
		triggers->opening_kinds |= (kinds[i] == kind && !use->point) << i;
	}
	return kind->resolve(triggers, name, use);
}

/* Moves *@name past the prefix. */
static const struct trigger_kind *kind_of(const char **name)
{
	for (size_t i = 0; kinds[i] != &function_trigger; i++) {
		const char *rest = text_after(*name, kinds[i]->prefix);

		/* syscall::f is a C++ name. */
		if (rest && *rest != ':') {
			*name = rest;
			return kinds[i];
		}
	}
	return &function_trigger;
}

static bool names_return(const char *name)
{
	const char *suffix = strrchr(name, '%');

	return suffix && !strcmp(suffix, RETURN_SUFFIX);
}

static int add_span(struct triggers *triggers, const char *span, const struct target *target)
{
	const char *name = span;
	const struct trigger_kind *kind = kind_of(&name);

	if (!*name)
		return fail("--in '%s' names nothing\n  give " SPAN_FORMS, span);
	if (!kind->why_unopened || names_return(name))
		return fail("--in '%s' is a point, not a span\n  write --from POINT --to POINT",
			    span);
	return add_kind(triggers, kind, name, &(struct use){ .target = target });
}

static int add_point(struct triggers *triggers, const char *point, size_t number,
		     const struct target *target)
{
	struct use use = { .point = 1U << number,
			   .at_return = names_return(point),
			   .target = target };
	char *bare __free = xstrndup(point, strlen(point) - use.at_return * strlen(RETURN_SUFFIX));
	const char *name = bare, *option = number % 2 ? "--to" : "--from";
	const struct trigger_kind *kind = kind_of(&name);

	if (!*name)
		return fail("%s '%s' names nothing\n  give " SPAN_FORMS
			    ", with or without %%return;\n"
			    "  usdt:[FILE:]PROVIDER:NAME; or tracepoint:SYSTEM:NAME",
			    option, point);
	if (use.at_return && !kind->why_unopened)
		return fail("%s '%s' has no return\n  leave out %%return", option, point);
	return add_kind(triggers, kind, name, &use);
}

int triggers_plan(struct triggers *triggers, const struct trigger_config *config,
		  const struct target *target)
{
	const struct use whole = { .target = target };

	triggers->config = config;
	for (size_t i = 0; i < config->spans.count; i++)
		if (add_span(triggers, config->spans.items[i], target))
			return -1;
	for (size_t i = 0; i < config->points.count; i++)
		if (add_point(triggers, config->points.items[i], i, target))
			return -1;
	if (config->bpf_object && add_kind(triggers, &program_trigger, config->bpf_object, &whole))
		return -1;
	/* Its count cannot share the word with other windows. */
	triggers->app_direct = config->app && config->app_may_map && !triggers->kinds;
	return config->app ? add_kind(triggers, &app_trigger, config->app_file, &whole) : 0;
}

void triggers_describe(const struct triggers *triggers, FILE *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (uses(triggers, i) && kinds[i]->describe)
			kinds[i]->describe(triggers, out);
	uprobes_describe(&triggers->uprobes, out);
}

int triggers_configure(struct triggers *triggers, struct gate *gate)
{
	gate_settings(gate)->nr_pairs = triggers->config->points.count / 2;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (uses(triggers, i) && kinds[i]->configure)
			kinds[i]->configure(triggers, gate);
	return uprobes_configure(&triggers->uprobes, gate);
}

int triggers_attach(struct triggers *triggers, struct gate *gate, const struct target *target)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (uses(triggers, i) && kinds[i]->attach && kinds[i]->attach(triggers, gate))
			return -1;
	if (!triggers->uprobes.count)
		return 0;
	return triggers_need_tracefs(triggers, gate)
		       ?: uprobes_attach(&triggers->uprobes, triggers->tracefs, gate, target);
}

int triggers_need_tracefs(struct triggers *triggers, const struct gate *gate)
{
	triggers->tracefs = triggers->tracefs ?: tracefs_open(gate_id(gate));
	return triggers->tracefs ? 0 : -1;
}

int triggers_need_sys_exit(struct triggers *triggers, struct gate *gate)
{
	bool had = triggers->has_sys_exit;

	triggers->has_sys_exit = true;
	return had ? 0 : gate_attach(gate, gate_programs(gate)->progs.perfgate_sys_exit);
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
		if (triggers->opening_kinds & (1U << i))
			diag_warn("the gate never opened: %s", kinds[i]->why_unopened);
	if (triggers->config->points.count)
		diag_warn(
			"the gate never opened: no recorded thread reached a --from point\n"
			"  it may be inlined, or be reached in another process, an interrupt or a kernel thread");
}

void triggers_hand_to_guardian(const struct triggers *triggers, const struct gate *gate)
{
	if (!triggers->kernel.count)
		tracefs_hand_to_guardian(triggers->tracefs, gate_held(gate));
}

void triggers_free(struct triggers *triggers)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (uses(triggers, i) && kinds[i]->free)
			kinds[i]->free(triggers);
	tracefs_close(triggers->tracefs);
	probe_cost_free(&triggers->uprobes.cost);
	free(triggers->uprobes.items);
	image_set_free(&triggers->images);
	*triggers = (struct triggers){};
}
