// SPDX-License-Identifier: GPL-2.0-only
/* usdt:[FILE:]PROVIDER:NAME */
#include <fnmatch.h>
#include <string.h>

#include "symbols/moved_code.h"
#include "symbols/usdt.h"
#include "trigger/trial.h"
#include "trigger/usdt.h"
#include "util/diag.h"

static int search_image(struct usdt_search *search, const struct image *image,
			const struct span *span, const struct trigger_context *context)
{
	struct usdts usdts __cleanup(usdts_free) = {};
	bool at_start = images_contain(&context->images->of_target, image);

	usdts_find(image, &usdts);
	for (size_t i = 0; i < usdts.count; i++) {
		const struct usdt *usdt = &usdts.items[i];
		char *name __free = xformat("%s:%s", usdt->provider, usdt->name);
		bool shared = usdt->semaphore_offset &&
			      image_page_is_shared(image, usdt->semaphore_offset);
		struct user_probe probe = {
			.site = { image, usdt->address, search->actions },
			.label = usdt->name,
			.semaphore_offset = usdt->semaphore_offset,
			.semaphore_needs_raising = shared && at_start && context->target->program,
			.usdt = usdt,
		};

		if (fnmatch(search->pattern, name, 0)) {
			suggestion_offer(&search->suggestion, name);
			continue;
		}
		if (moved_code_refuse(context->images, context->target, &probe.site, name) ||
		    probes_add_user(context->probes, span, probe))
			return -1;
		if (search->found++ || !shared)
			continue;
		if (at_start)
			diag_note(
				"%s will fire in the target and its forks, but not after another exec of %s\n"
				"  for that, link it with -z separate-loadable-segments",
				name, image_name(image));
		else
			diag_warn(
				"%s may not fire in a process that starts later: two segments of %s share its semaphore's page\n"
				"  use -p on the running process, or link with -z separate-loadable-segments",
				name, image_name(image));
	}
	return 0;
}

int usdt_add_probes(struct usdt_search *search, const struct span *span,
		    const struct trigger_context *context)
{
	const struct images *images = &context->images->of_target;

	search->suggestion.typed = search->pattern;
	if (image_set_load(context->images, context->target))
		return -1;
	if (*search->file) {
		const struct image *image = image_set_find(context->images, "--in", search->file);

		return image ? search_image(search, image, span, context) : -1;
	}
	for (size_t i = 0; i < images->count; i++)
		if (search_image(search, images->items[i], span, context))
			return -1;
	return 0;
}

const char *usdt_search_place(const struct usdt_search *search)
{
	return *search->file ? search->file : "the recorded program or its libraries";
}

static int usdt_resolve(void *state __maybe_unused, const struct span *span,
			const struct trigger_context *context)
{
	const char *name = span->name, *last = strrchr(name, ':'), *after_file;
	char *file __free = NULL, *hint __free = NULL;
	struct usdt_search search;

	if (!last || last == name || !last[1])
		return fail(
			"'%s' is not a USDT probe's whole name\n  write usdt:[FILE:]PROVIDER:NAME",
			name);
	after_file = memrchr(name, ':', last - name);
	file = xstrndup(name, after_file ? after_file - name : 0);
	search =
		(struct usdt_search){ .file = file, .pattern = after_file ? after_file + 1 : name };
	if (usdt_add_probes(&search, span, context))
		return -1;
	if (search.found)
		return 0;
	hint = suggestion_hint(
		&search.suggestion, "",
		"'readelf -n FILE' lists a file's probes; if another file has it, write usdt:FILE:PROVIDER:NAME");
	return fail("no USDT probe '%s' in %s\n  %s", search.pattern, usdt_search_place(&search),
		    hint);
}

static int add_trial(struct spans *spans)
{
	return spans_add_from(spans, "usdt:" TRIAL_FILE ":perfgate:begin")
		       ?: spans_add_to(spans, "usdt:" TRIAL_FILE ":perfgate:end");
}

const struct trigger_kind usdt_trigger = {
	.syntax = { .naming = NAMED_BY_PREFIX, .word = "usdt:", .form = "usdt:[FILE:]PROVIDER:NAME", },
	.trials = { { "usdt", "usdt:PROVIDER:NAME", NEEDS_UPROBES, add_trial } },
	.nr_trials = 1,
	.resolve = usdt_resolve,
};
