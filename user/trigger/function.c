// SPDX-License-Identifier: GPL-2.0-only
/* FUNC and FILE:FUNC */
#include "symbols/landings.h"
#include "symbols/names.h"
#include "symbols/lookup.h"
#include "trigger/trigger.h"
#include "util/diag.h"

static struct probe_job job_at(const struct site *site, const struct use *use)
{
	if (!use->point)
		return (struct probe_job){ .actions = site->actions };
	if (!use->at_return)
		return (struct probe_job){ .points = use->point };
	return (struct probe_job){
		.returned = site->actions & PROBE_AFTER_CALL ? use->point : 0,
		.entry = site->actions & PROBE_ENTRY ? use->point : 0,
		.returns = site->actions & PROBE_RETURN ? use->point : 0,
		.tail_call = site->actions & PROBE_INDIRECT_TAIL_CALL ? use->point : 0,
	};
}

static int add_sites(struct triggers *triggers, const struct sites *sites, const char *function,
		     const struct use *use)
{
	for (size_t i = 0; i < sites->count; i++) {
		const struct site *site = &sites->items[i];
		struct uprobe probe = {
			.image = site->image,
			.address = site->address,
			.job = job_at(site, use),
			.label = function,
		};

		if (uprobes_add(&triggers->uprobes, probe))
			return -1;
	}
	return 0;
}

static bool needs_exits(const struct use *use)
{
	return !use->point || use->at_return;
}

static int add_function(struct triggers *triggers, const struct image *image,
			const struct symbol *function, const struct use *use)
{
	struct exits exits __cleanup(exits_free) = {};
	const char *problem = needs_exits(use)
				      ? exits_find(&triggers->images.all, image, function, &exits)
				      : exits_find_entries(image, function, &exits);
	const char *twin = names_ifunc_twin(image, function);

	if (problem)
		return fail(
			"cannot gate %s in %s: it %s\n  gate its caller, or a function that it calls",
			function->name, image_name(image), problem);
	if (!needs_exits(use) && exits.may_repeat)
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
	triggers->jumps_out |= exits.jumps_out;
	triggers->nr_functions += needs_exits(use);
	triggers->uprobes.entries_repeat |=
		exits.may_repeat || (triggers->jumps_out && triggers->nr_functions > 1);
	return add_sites(triggers, &exits.sites, function->name, use);
}

static int add_landings(struct triggers *triggers)
{
	const struct images *images = &triggers->images.all;
	struct sites landings __cleanup(sites_free) = {};

	for (; triggers->images_searched < images->count; triggers->images_searched++)
		if (!image_is_go(images->items[triggers->images_searched]))
			landings_find(images->items[triggers->images_searched], &landings);
	return add_sites(triggers, &landings, NULL, &(struct use){});
}

static int function_resolve(struct triggers *triggers, const char *span, const struct use *use)
{
	struct matches matches = {};
	int error = lookup_span(&triggers->images, span, use->target, &matches);

	for (size_t i = 0; i < matches.count && !error; i++)
		error = add_function(triggers, matches.items[i].image, &matches.items[i].function,
				     use);
	free(matches.items);
	return error || !needs_exits(use) ? error : add_landings(triggers);
}

const struct trigger_kind function_trigger = {
	.why_unopened =
		"no recorded thread called the function\n"
		"  it may be inlined into its callers, run in another process or another copy of\n"
		"  the file, or have been entered before the recording began",
	.resolve = function_resolve,
};
