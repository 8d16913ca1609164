// SPDX-License-Identifier: GPL-2.0-only
/* --in FUNC and --in FILE:FUNC */
#include <inttypes.h>
#include <string.h>

#include "gate/programs.h"
#include "symbols/exits.h"
#include "trigger/trigger.h"
#include "util/diag.h"

static int add_function(struct uprobes *uprobes, const struct image *image,
			const struct symbol *function)
{
	struct exits exits __cleanup(exits_free) = {};
	struct uprobe probe = { .image = image, .function = function->name };
	const char *problem;

	if (image_is_go(image))
		return fail(
			"cannot gate %s in %s: Go moves its stacks, and its goroutines between threads\n"
			"  gate a system call, or use --off with 'perfgate on' and 'perfgate off'",
			function->name, image_name(image));
	problem = exits_find(image, function, &exits);
	if (problem)
		return fail(
			"cannot gate %s in %s: it %s\n"
			"  gate its caller or a function that it calls; -fno-optimize-sibling-calls and\n"
			"  -fno-reorder-blocks-and-partition keep the compiler from hiding exits",
			function->name, image_name(image), problem);

	probe.offset = exits.entry;
	if (exits.returns.items[0] == exits.entry) {
		probe.kind = UPROBE_EMPTY;
		return uprobes_add(uprobes, &probe);
	}
	probe.kind = exits.loops_to_entry ? UPROBE_LOOP : UPROBE_ENTRY;
	if (uprobes_add(uprobes, &probe))
		return -1;
	probe.kind = UPROBE_RETURN;
	for (size_t i = 0; i < exits.returns.count; i++) {
		probe.offset = exits.returns.items[i];
		if (uprobes_add(uprobes, &probe))
			return -1;
	}
	return 0;
}

static int report_missing(struct image *const *images, size_t count, const char *name)
{
	struct suggestion suggestion = { .typed = name };
	char *hint __free = NULL;

	for (size_t i = 0; i < count; i++)
		image_suggest_functions(images[i], &suggestion);
	hint = suggestion_hint(
		&suggestion, "",
		"it may be inlined or stripped; if it is in a file that is loaded or run later, write FILE:FUNC");
	if (count == 1)
		return fail("no function '%s' in %s\n  %s", name, image_name(images[0]), hint);
	return fail("no function '%s' in %s or its %zu librar%s\n  %s", name, image_name(images[0]),
		    count - 1, count == 2 ? "y" : "ies", hint);
}

static int add_matches(struct uprobes *uprobes, struct image *const *images, size_t count,
		       const char *name)
{
	bool found = false;

	for (size_t i = 0; i < count; i++) {
		struct symbols functions = {};
		int error = 0;

		image_find_functions(images[i], name, &functions);
		found |= functions.count != 0;
		for (size_t j = 0; j < functions.count && !error; j++)
			error = add_function(uprobes, images[i], &functions.items[j]);
		free(functions.items);
		if (error)
			return error;
	}
	return found ? 0 : report_missing(images, count, name);
}

/* The last colon that is not half of a C++ "::". */
static const char *file_separator(const char *span)
{
	const char *found = NULL;

	for (const char *at = strchr(span, ':'); at; at = strchr(at + 1, ':')) {
		if (at[1] == ':')
			at++;
		else
			found = at;
	}
	return found;
}

static int function_resolve(struct triggers *triggers, const char *span,
			    const struct target *target)
{
	const char *separator = file_separator(span);
	char *file __free = separator ? xstrndup(span, separator - span) : NULL;
	struct image_set *images = &triggers->images;
	struct image *image;

	if (file && (!*file || !separator[1]))
		return fail("--in '%s' lacks a file or a function\n  write FILE:FUNC", span);
	/* A path needs nothing of the target, which may then be any kind of file. */
	if (!triggers->images_loaded && !(file && strchr(file, '/'))) {
		if (image_set_load(images, target))
			return -1;
		triggers->images_loaded = true;
	}
	if (file) {
		image = image_set_find(images, file);
		return image ? add_matches(&triggers->uprobes, &image, 1, separator + 1) : -1;
	}
	if (!images->of_target.count)
		return fail("there is no program to look for '%s' in\n  write --in FILE:%s", span,
			    span);
	return add_matches(&triggers->uprobes, images->of_target.items, images->of_target.count,
			   span);
}

static void function_describe(const struct triggers *triggers, FILE *out)
{
	for (size_t i = 0; i < triggers->uprobes.count; i++) {
		const struct uprobe *probe = &triggers->uprobes.items[i];
		char *line __free = xformat(
			"%s %s %s:0x%" PRIx64, probe->kind == UPROBE_RETURN ? "return" : "entry",
			probe->function, image_name(probe->image), probe->offset);

		text_mask_controls(line, "");
		fprintf(out, "%s\n", line);
	}
}

static void function_configure(const struct triggers *triggers, struct gate *gate)
{
	uprobes_configure(&triggers->uprobes, gate);
}

static int function_attach(struct triggers *triggers, struct gate *gate,
			   const struct target *target)
{
	return uprobes_attach(&triggers->uprobes, gate, target);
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
