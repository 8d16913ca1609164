// SPDX-License-Identifier: GPL-2.0-only
/* --in FUNC and --in FILE:FUNC */
#include <inttypes.h>

#include "symbols/landings.h"
#include "symbols/names.h"
#include "trigger/lookup.h"
#include "trigger/trigger.h"
#include "util/diag.h"

static int add_function(struct triggers *triggers, const struct image *image,
			const struct symbol *function)
{
	struct exits exits __cleanup(exits_free) = {};
	const char *problem = exits_find(&triggers->images.all, image, function, &exits);
	const char *twin = names_ifunc_twin(image, function);

	if (problem)
		return fail(
			"cannot gate %s in %s: it %s\n  gate its caller, or a function that it calls",
			function->name, image_name(image), problem);
	if (exits.doubt)
		diag_warn(
			"%s in %s %s\n  such a call's window ends at the jump, and the account counts them",
			function->name, image_name(image), exits.doubt);
	if (twin)
		diag_warn("%s in %s shares its code with %s, whose calls open windows too",
			  function->name, image_name(image), twin);
	triggers->jumps_out |= exits.jumps_out;
	triggers->nr_functions++;
	triggers->uprobes.entries_repeat |=
		exits.may_repeat || (triggers->jumps_out && triggers->nr_functions > 1);
	return uprobes_add(&triggers->uprobes, &exits.sites, function->name);
}

static int add_landings(struct triggers *triggers)
{
	const struct images *images = &triggers->images.all;
	struct sites landings __cleanup(sites_free) = {};

	for (; triggers->images_searched < images->count; triggers->images_searched++)
		if (!image_is_go(images->items[triggers->images_searched]))
			landings_find(images->items[triggers->images_searched], &landings);
	return uprobes_add(&triggers->uprobes, &landings, NULL);
}

static int function_resolve(struct triggers *triggers, const char *span,
			    const struct target *target)
{
	struct matches matches = {};
	int error = lookup_span(&triggers->images, span, target, &matches);

	for (size_t i = 0; i < matches.count && !error; i++)
		error = add_function(triggers, matches.items[i].image, &matches.items[i].function);
	free(matches.items);
	return error ?: add_landings(triggers);
}

static void function_describe(const struct triggers *triggers, FILE *out)
{
	/* By the bits of enum probe_action. */
	static const char *const words[] = { "landing", "landing", "caller", "entry",
					     "return",	"jump",	   "fiber" };

	for (size_t i = 0; i < triggers->uprobes.count; i++) {
		const struct uprobe *probe = &triggers->uprobes.items[i];
		char *place __free = xformat("%s %s:0x%" PRIx64, probe->function ?: "-",
					     image_name(probe->site.image), probe->site.address);

		text_mask_controls(place, "");
		for (size_t bit = 0; bit < ARRAY_SIZE(words); bit++)
			if (probe->site.actions & (1U << bit))
				fprintf(out, "%s %s\n", words[bit], place);
	}
}

static int function_configure(struct triggers *triggers, struct gate *gate)
{
	return uprobes_configure(&triggers->uprobes, gate);
}

static int function_attach(struct triggers *triggers, struct gate *gate,
			   const struct target *target)
{
	if (triggers_need_tracefs(triggers, gate))
		return -1;
	return uprobes_attach(&triggers->uprobes, triggers->tracefs, gate, target);
}

const struct trigger_kind function_trigger = {
	.prefix = "",
	.why_unopened =
		"no recorded thread called the function\n"
		"  it may be inlined into its callers, run in another process or another copy of\n"
		"  the file, or have been entered before the recording began",
	.resolve = function_resolve,
	.describe = function_describe,
	.configure = function_configure,
	.attach = function_attach,
};
