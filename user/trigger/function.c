// SPDX-License-Identifier: GPL-2.0-only
/* FUNC and FILE:FUNC */
#include <inttypes.h>

#include "symbols/exits.h"
#include "symbols/landings.h"
#include "symbols/lookup.h"
#include "symbols/names.h"
#include "trigger/kind.h"
#include "trigger/trial.h"
#include "util/diag.h"

struct functions {
	/* How many of the images have been searched for longjmps, unwinders and fiber switches. */
	size_t images_searched;
	/* The functions whose exits are probed, and whether any of them leaves by a jump. */
	size_t count;
	bool jumps_out;
};

static int add_sites(struct probes *probes, const struct span *span, const struct sites *sites,
		     struct user_probe probe)
{
	for (size_t i = 0; i < sites->count; i++) {
		probe.site = sites->items[i];
		if (probes_add_user(probes, span, probe))
			return -1;
	}
	return 0;
}

static bool needs_exits(const struct span *span)
{
	return span->use == USE_IN || span->at_return;
}

static int add_function(struct functions *functions, const struct match *match,
			const struct span *span, const struct trigger_context *context)
{
	const struct symbol *function = &match->function;
	const struct image *image = match->image;
	struct exits exits __cleanup(exits_free) = {};
	const char *problem = needs_exits(span)
				      ? exits_find(&context->images->all, image, function, &exits)
				      : exits_find_entries(image, function, &exits);
	const char *twin = names_ifunc_twin(image, function);
	struct user_probe probe = { .label = function->name };

	if (problem)
		return fail(
			"cannot gate %s in %s: it %s\n  gate its caller, or a function that it calls",
			function->name, image_name(image), problem);
	if (!needs_exits(span) && exits.may_repeat)
		diag_warn(
			"%s in %s starts with a loop, so one call may reach its entry many times\n"
			"  --in counts such a call once",
			function->name, image_name(image));
	if (exits.doubt)
		diag_warn(
			"%s in %s %s\n  such a call's window ends at the jump, and the account counts them",
			function->name, image_name(image), exits.doubt);
	if (twin)
		diag_warn("%s in %s shares its code with %s, whose calls open windows too",
			  function->name, image_name(image), twin);
	functions->jumps_out |= exits.jumps_out;
	functions->count += needs_exits(span);
	/* One gated function may end by jumping to another. */
	probe.may_repeat = exits.may_repeat || (functions->jumps_out && functions->count > 1);
	return add_sites(context->probes, span, &exits.sites, probe);
}

static int add_landings(struct functions *functions, const struct span *span,
			const struct trigger_context *context)
{
	const struct images *images = &context->images->all;
	struct sites landings __cleanup(sites_free) = {};

	for (; functions->images_searched < images->count; functions->images_searched++)
		if (!image_is_go(images->items[functions->images_searched]))
			landings_find(images->items[functions->images_searched], &landings);
	return add_sites(context->probes, span, &landings, (struct user_probe){});
}

static int function_resolve(void *state, const struct span *span,
			    const struct trigger_context *context)
{
	struct matches matches = {};
	int error = lookup_span(context->images, span->name, context->target, &matches);

	for (size_t i = 0; i < matches.count && !error; i++)
		error = add_function(state, &matches.items[i], span, context);
	free(matches.items);
	return error || !needs_exits(span) ? error : add_landings(state, span, context);
}

static int add_trial(struct spans *spans)
{
	char *name __free = xformat(TRIAL_FILE ":0x%" PRIxPTR, trial_workload_address());

	return spans_add_in(spans, name);
}

const struct trigger_kind function_trigger = {
	.syntax = { .naming = NAMED_BARE, .form = "FUNC, FILE:FUNC", .names_calls = true },
	.why_unopened =
		"no recorded thread called the function\n"
		"  it may be inlined into its callers, run in another process or another copy of\n"
		"  the file, or have been entered before the recording began",
	.trials = { { "function", "FUNC, FILE:FUNC", NEEDS_UPROBES, add_trial } },
	.nr_trials = 1,
	.state_size = sizeof(struct functions),
	.resolve = function_resolve,
};
