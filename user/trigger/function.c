// SPDX-License-Identifier: GPL-2.0-only
/* FUNC and FILE:FUNC */
#include <inttypes.h>
#include <string.h>

#include "gate/bpf_support.h"
#include "symbols/exits.h"
#include "symbols/inlining.h"
#include "symbols/landings.h"
#include "symbols/lookup.h"
#include "symbols/moved_code.h"
#include "symbols/names.h"
#include "symbols/sizeless.h"
#include "symbols/twins.h"
#include "trigger/kind.h"
#include "trigger/trial.h"
#include "util/diag.h"
#include "util/text.h"

#define MAX_FUNCTIONS 4096
/* Inlined copies only give a warning here, which is not worth seconds. */
#define DWARF_BUDGET (24 << 20)
#define TRY_UNDER "use --under, which needs no probe"
#define INLINED_WAYS_OUT \
	"use --under, which sees inlined copies; or gate a caller, or mark it __attribute__((noinline))"

struct functions {
	/* How many of the images have been searched for longjmps, unwinders and fiber switches. */
	size_t images_searched;
	/* The functions whose exits are probed, and whether any of them leaves by a jump. */
	size_t count;
	bool jumps_out;
	/* One of them is a builtin of V8. */
	bool in_v8;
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

/* The compiler may drop, split or move the arguments and the result of such a copy. */
static bool is_specialised_copy(const char *name)
{
	return strstr(name, ".constprop") || strstr(name, ".isra") || strstr(name, ".part");
}

/* With @passed, a function that can take no probe is added to it, and is no failure. */
static int add_function(struct functions *functions, const struct match *match,
			const struct span *span, const struct trigger_context *context,
			struct passed_over *passed)
{
	const struct symbol *function = &match->function;
	const struct image *image = match->image;
	struct exits exits __cleanup(exits_free) = {};
	const char *problem =
		needs_exits(span)
			? exits_find(&context->images->all, image, function, &exits)
			: exits_find_entries(&context->images->all, image, function, &exits);
	const char *twin = names_ifunc_twin(image, function);
	struct user_probe probe = { .label = function->name };

	if (passed && !problem)
		problem = sizeless_doubt(image, function);
	if (passed && problem) {
		passed_over_add(passed, function->name, problem);
		return 0;
	}
	if (problem)
		return fail("cannot gate %s in %s: it %s\n  " TRY_UNDER
			    "; or gate its caller, or a function that it calls",
			    function->name, image_name(image), problem);
	for (size_t i = 0; i < exits.sites.count; i++)
		if (moved_code_refuse(context->images, context->target, &exits.sites.items[i],
				      function->name))
			return -1;
	if (!needs_exits(span) && exits.may_repeat)
		diag_warn(
			"%s in %s starts with a loop, so one call may reach its entry many times\n"
			"  --in counts such a call once",
			function->name, image_name(image));
	if (exits.unprobed_lead && span->use == USE_IN)
		diag_warn(
			"%s in %s starts with %u instruction%s that the kernel cannot probe, and its window opens after that work\n  " TRY_UNDER
			"; or gate its caller",
			function->name, image_name(image), exits.unprobed_lead,
			plural(exits.unprobed_lead));
	if (exits.doubt)
		diag_warn(
			"%s in %s %s\n  such a call's window ends at the jump, and the account counts them\n"
			"  --under needs no probe, but it too may lose such a call at the jump",
			function->name, image_name(image), exits.doubt);
	if (twin)
		diag_warn("%s in %s shares its code with %s, whose calls open windows too",
			  function->name, image_name(image), twin);
	if (span_has_values(span) && is_specialised_copy(function->name))
		diag_warn(
			"values may be wrong at %s in %s: the compiler may have changed this copy's arguments\n"
			"  check them with --label, or mark the function __attribute__((noipa))",
			function->name, image_name(image));
	functions->jumps_out |= exits.jumps_out;
	functions->count += needs_exits(span);
	if (!functions->in_v8 && needs_exits(span) && text_after(function->name, "Builtins_")) {
		functions->in_v8 = true;
		functions->images_searched = 0;
	}
	/* One gated function may end by jumping to another. */
	probe.may_repeat = exits.may_repeat || (functions->jumps_out && functions->count > 1);
	return add_sites(context->probes, span, &exits.sites, probe);
}

static void find_landings(struct functions *functions, const struct image *image,
			  const struct trigger_context *context, struct sites *landings)
{
	struct sites found __cleanup(sites_free) = {};

	landings_find(image, &found);
	/* System-wide, it would make the time of every process that ends count as the target's. */
	if (!version_traces_exit_with_memory(kernel_version()) && !context->target->system_wide)
		landings_find_exit(image, &found);
	for (size_t i = 0; i < found.count; i++) {
		const struct site *site = &found.items[i];

		/* One that is left out shows in the account, if a window then stays open. */
		if ((functions->in_v8 || !landings_in_v8_builtin(image, site->address)) &&
		    !moved_code_holds(context->images, context->target, site))
			list_add(landings, *site);
	}
}

static int add_landings(struct functions *functions, const struct span *span,
			const struct trigger_context *context)
{
	const struct images *images = &context->images->all;
	struct sites landings __cleanup(sites_free) = {};

	for (; functions->images_searched < images->count; functions->images_searched++)
		find_landings(functions, images->items[functions->images_searched], context,
			      &landings);
	return add_sites(context->probes, span, &landings, (struct user_probe){});
}

static int refuse_go(const struct image *image)
{
	return fail(
		"cannot gate a function of %s: Go moves its stacks, and its goroutines between threads\n"
		"  " TRY_UNDER "; or gate a system call, or use --off with 'perfgate on'",
		image_name(image));
}

static int report_missing(const struct lookup *lookup, const struct image_set *set)
{
	const struct images *images = &lookup->images;
	struct inlining inlining = { .budget = DWARF_BUDGET };

	/* Only Go's names have a package before them. */
	if (image_is_go(images->items[0]) && strchr(lookup->spelling.name, '.'))
		return refuse_go(images->items[0]);
	for (size_t i = 0; i < images->count; i++) {
		inlining_find(&inlining, images->items[i], &lookup->spelling, &(struct extents){});
		if (!inlining.copies)
			continue;
		lookup_warn_of_inner_body(lookup, "--in");
		return fail(
			"cannot gate %s in %s: it is inlined wherever it is called, as in %s\n  " INLINED_WAYS_OUT,
			lookup->typed, image_name(images->items[i]), inlining.caller);
	}
	return lookup_report_missing(lookup, set);
}

static void warn_if_inlined(const struct lookup *lookup)
{
	const struct matches *matches = &lookup->matches;
	struct inlining inlining = { .budget = DWARF_BUDGET };

	for (size_t i = 0; i < lookup->images.count; i++) {
		struct extents bodies __cleanup(extents_free) = {};

		matches_extents(matches, lookup->images.items[i], &bodies);
		if (bodies.count)
			inlining_find(&inlining, lookup->images.items[i], &lookup->spelling,
				      &bodies);
	}
	if (inlining.copies)
		diag_warn(
			"%s is also inlined in %zu place%s, as in %s, and those calls open no window\n  " INLINED_WAYS_OUT,
			lookup->typed, inlining.copies, plural(inlining.copies), inlining.caller);
	else if (inlining.doubt)
		diag_note("cannot tell whether %s is also inlined: its file %s", lookup->typed,
			  inlining.doubt);
}

static int check_matches(const struct lookup *lookup, const struct image_set *set)
{
	const struct matches *matches = &lookup->matches;

	if (!matches->count)
		return report_missing(lookup, set);
	if (matches->count > MAX_FUNCTIONS)
		return fail(
			"'%s' matches %zu functions, more than %d\n  narrow the glob, name a file, or " TRY_UNDER,
			lookup->typed, matches->count, MAX_FUNCTIONS);
	for (size_t i = 0; i < matches->count; i++)
		if (image_is_go_at(matches->items[i].image, matches->items[i].function.address))
			return refuse_go(matches->items[i].image);
	if (!lookup->by_address)
		warn_if_inlined(lookup);
	twins_warn(lookup, matches, "a probe");
	lookup_warn_of_inner_body(lookup, "--in");
	return 0;
}

static int function_resolve(void *state, const struct span *span,
			    const struct trigger_context *context)
{
	struct lookup lookup __cleanup(lookup_free) = {};
	struct passed_over passed = {};

	if (lookup_start(&lookup, "--in", span->name, context->images, context->target) ||
	    check_matches(&lookup, context->images))
		return -1;
	for (size_t i = 0; i < lookup.matches.count; i++)
		if (add_function(state, &lookup.matches.items[i], span, context,
				 lookup.spelling.glob ? &passed : NULL))
			return -1;
	if (passed_over_report(&passed, &lookup, lookup.matches.count))
		return -1;
	return needs_exits(span) ? add_landings(state, span, context) : 0;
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
		"  the file, or have been entered before the recording began; --under sees inlined\n"
		"  copies, and calls that are already under way",
	.trials = { { "function", "FUNC, FILE:FUNC", NEEDS_UPROBES, add_trial } },
	.nr_trials = 1,
	.state_size = sizeof(struct functions),
	.resolve = function_resolve,
};
