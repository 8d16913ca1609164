// SPDX-License-Identifier: GPL-2.0-only
/* usdt:[FILE:]PROVIDER:NAME, and --app, whose calls are such probes too. */
#include <fnmatch.h>
#include <string.h>

#include "symbols/usdt.h"
#include "trigger/trigger.h"
#include "util/diag.h"

struct search {
	/* NULL for the target's program and libraries. */
	const char *file;
	/* A glob for PROVIDER:NAME. */
	const char *pattern;
	struct probe_job job;
	struct suggestion suggestion;
	size_t found;
};

static int search_image(struct triggers *triggers, const struct image *image, struct search *search)
{
	struct usdts usdts __cleanup(usdts_free) = {};

	usdts_find(image, &usdts);
	for (size_t i = 0; i < usdts.count; i++) {
		const struct usdt *usdt = &usdts.items[i];
		char *name __free = xformat("%s:%s", usdt->provider, usdt->name);
		struct uprobe probe = {
			.image = image,
			.address = usdt->address,
			.semaphore_offset = usdt->semaphore_offset,
			.job = search->job,
			.label = usdt->name,
		};

		if (fnmatch(search->pattern, name, 0)) {
			suggestion_offer(&search->suggestion, name);
			continue;
		}
		if (uprobes_add(&triggers->uprobes, probe))
			return -1;
		if (!search->found++ && usdt->semaphore_offset &&
		    image_page_is_shared(image, usdt->semaphore_offset))
			diag_warn(
				"%s may not fire in a process that starts later: two segments of %s share its semaphore's page\n"
				"  use -p on the running process, or link with -z separate-loadable-segments",
				name, image_name(image));
	}
	return 0;
}

static int search_files(struct triggers *triggers, const struct target *target,
			struct search *search)
{
	const struct images *images = &triggers->images.of_target;

	search->suggestion.typed = search->pattern;
	if (image_set_load(&triggers->images, target))
		return -1;
	if (search->file) {
		const struct image *image = image_set_find(&triggers->images, search->file);

		return image ? search_image(triggers, image, search) : -1;
	}
	for (size_t i = 0; i < images->count; i++)
		if (search_image(triggers, images->items[i], search))
			return -1;
	return 0;
}

static int usdt_resolve(struct triggers *triggers, const char *name, const struct use *use)
{
	struct search search = { .pattern = name, .job.points = use->point };
	const char *last = strrchr(name, ':'), *after_file;
	char *file __free = NULL, *hint __free = NULL;

	if (!last || last == name || !last[1])
		return fail(
			"'%s' is not a USDT probe's whole name\n  write usdt:[FILE:]PROVIDER:NAME",
			name);
	after_file = memrchr(name, ':', last - name);
	if (after_file) {
		file = xstrndup(name, after_file - name);
		search.file = file;
		search.pattern = after_file + 1;
	}
	if (search_files(triggers, use->target, &search))
		return -1;
	if (search.found)
		return 0;
	hint = suggestion_hint(
		&search.suggestion, "",
		"'readelf -n FILE' lists a file's probes; if another file has it, write usdt:FILE:PROVIDER:NAME");
	return fail("no USDT probe '%s' in %s\n  %s", search.pattern,
		    file ?: "the recorded program or its libraries", hint);
}

const struct trigger_kind usdt_trigger = {
	.prefix = "usdt:",
	.resolve = usdt_resolve,
};

static int app_resolve(struct triggers *triggers, const char *file, const struct use *use)
{
	struct search begin = { .file = file,
				.pattern = "perfgate:begin",
				.job.actions = PROBE_APP_BEGIN };
	struct search end = { .file = file,
			      .pattern = "perfgate:end",
			      .job.actions = PROBE_APP_END };

	if (search_files(triggers, use->target, &begin) ||
	    search_files(triggers, use->target, &end))
		return -1;
	/* Whatever the command starts will find the word, with no help from a probe. */
	if ((begin.found && end.found) || (triggers->app_direct && !file))
		return 0;
	return fail(
		"no call of perfgate_%s() is in %s\n"
		"  build it with perfgate.h; if the calls are in a file that is loaded or run later, write --app=FILE",
		begin.found ? "end" : "begin", file ?: "the recorded program or its libraries");
}

static void app_describe(const struct triggers *triggers, FILE *out)
{
	if (triggers->app_direct)
		fputs("app maps the word\n", out);
}

static void app_configure(struct triggers *triggers, struct gate *gate)
{
	gate_settings(gate)->app = true;
	gate_settings(gate)->app_direct = triggers->app_direct;
}

const struct trigger_kind app_trigger = {
	.why_unopened =
		"no recorded thread called perfgate_begin()\n"
		"  if the calls are in a file that is loaded or run later, write --app=FILE; a process\n"
		"  that an earlier --app --scope all started still uses that gate",
	.resolve = app_resolve,
	.describe = app_describe,
	.configure = app_configure,
};
