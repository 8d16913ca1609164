// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include "symbols/inlining.h"
#include "symbols/names.h"
#include "symbols/lookup.h"
#include "util/diag.h"

#define KEEP_OUT_OF_LINE "gate a caller, or mark it __attribute__((noinline))"

/* The last colon that is in neither a "::" nor an "[abi:tag]". */
static const char *file_separator(const char *span)
{
	const char *found = NULL;

	for (const char *at = strchr(span, ':'); at; at = strchr(at + 1, ':')) {
		if (at[1] == ':' && at[2] != ':')
			at++;
		else if (at - span < 4 || !text_after(at - 4, "[abi"))
			found = at;
	}
	return found;
}

static int refuse_go(const struct image *image)
{
	return fail(
		"cannot gate a function of %s: Go moves its stacks, and its goroutines between threads\n"
		"  gate a system call, use --off with 'perfgate on', or use Go's own pprof labels",
		image_name(image));
}

static int find_address(const struct image *image, const char *typed, struct matches *matches)
{
	struct match match = { .image = image, .function.name = typed };
	char *end;

	errno = 0;
	match.function.address = strtoull(typed, &end, 16);
	if (errno || *end || !image_extent_at(image, match.function.address).end)
		return fail(
			"no function is at %s in %s\n  give its address in the file, as nm and objdump show it",
			typed, image_name(image));
	list_add(matches, match);
	return 0;
}

static void find_names(const struct images *images, const struct spelling *spelling,
		       struct matches *matches)
{
	for (size_t i = 0; i < images->count; i++) {
		struct symbols functions = {};

		names_find(images->items[i], spelling, &functions);
		for (size_t j = 0; j < functions.count; j++)
			list_add(matches, (struct match){ images->items[i], functions.items[j] });
		free(functions.items);
	}
}

static int report_missing(const struct image_set *set, const struct images *images,
			  const struct spelling *spelling, const char *typed)
{
	const char *first = image_name(images->items[0]);
	struct suggestion suggestion = { .typed = typed };
	char *hint __free = NULL;
	struct inlining inlining = {};

	if (image_is_go(images->items[0]))
		return refuse_go(images->items[0]);
	for (size_t i = 0; i < images->count; i++) {
		inlining_find(&inlining, images->items[i], spelling, 0);
		if (inlining.copies)
			return fail(
				"cannot gate %s in %s: it is inlined wherever it is called, as in %s\n  " KEEP_OUT_OF_LINE,
				typed, image_name(images->items[i]), inlining.caller);
		names_suggest(images->items[i], &suggestion);
	}
	if (set->mismatched.count)
		hint = xformat(
			"the debug file %s is from another build, and was rejected; install the right one",
			set->mismatched.items[0]);
	else
		hint = suggestion_hint(
			&suggestion, "",
			"it may be inlined or stripped; if it is in a file that is loaded or run later, write FILE:FUNC");
	if (images->count == 1)
		return fail("no function '%s' in %s\n  %s", typed, first, hint);
	return fail("no function '%s' in %s or its %zu librar%s\n  %s", typed, first,
		    images->count - 1, images->count == 2 ? "y" : "ies", hint);
}

static void warn_if_inlined(const struct matches *matches, const struct spelling *spelling,
			    const char *typed)
{
	struct inlining inlining = {};

	for (size_t i = 0; i < matches->count; i++)
		if (!i || matches->items[i].image != matches->items[i - 1].image)
			inlining_find(&inlining, matches->items[i].image, spelling,
				      matches->items[i].function.address);
	if (inlining.copies)
		diag_warn(
			"%s is also inlined in %zu place%s, as in %s, and those calls open no window\n  " KEEP_OUT_OF_LINE,
			typed, inlining.copies, plural(inlining.copies), inlining.caller);
	else if (inlining.incomplete)
		diag_note("there is too much debug information to tell whether %s is also inlined",
			  typed);
}

static int find_name(const struct image_set *set, const struct images *images, const char *typed,
		     struct matches *matches)
{
	struct spelling spelling __cleanup(spelling_free) = {};

	spelling_init(&spelling, typed, false);
	find_names(images, &spelling, matches);
	if (!matches->count && spelling_could_be_glob(typed)) {
		spelling_free(&spelling);
		spelling_init(&spelling, typed, true);
		find_names(images, &spelling, matches);
	}
	if (!matches->count)
		return report_missing(set, images, &spelling, typed);
	if (matches->count > MAX_FUNCTIONS)
		return fail(
			"'%s' matches %zu functions, more than %d\n  narrow the glob, or name a file",
			typed, matches->count, MAX_FUNCTIONS);
	for (size_t i = 0; i < matches->count; i++)
		if (image_is_go(matches->items[i].image))
			return refuse_go(matches->items[i].image);
	warn_if_inlined(matches, &spelling, typed);
	return 0;
}

int lookup_span(struct image_set *set, const char *span, const struct target *target,
		struct matches *matches)
{
	const char *separator = file_separator(span);
	char *file __free = separator ? xstrndup(span, separator - span) : NULL;
	struct image *image;

	if (file && (!*file || !separator[1]))
		return fail("--in '%s' lacks a file or a function\n  write FILE:FUNC", span);
	if (image_set_load(set, target))
		return -1;
	if (!file) {
		if (text_after(span, "0x"))
			return fail("an address needs its file\n  write --in FILE:%s", span);
		if (set->program_problem)
			return fail("cannot look for functions in %s: %s\n  write --in FILE:%s",
				    target->program, set->program_problem, span);
		if (!set->of_target.count)
			return fail("there is no program to look for '%s' in\n  write --in FILE:%s",
				    span, span);
		return find_name(set, &set->of_target, span, matches);
	}
	image = image_set_find(set, file);
	if (!image)
		return -1;
	if (!text_after(separator + 1, "0x"))
		return find_name(set, &(struct images){ &image, 1 }, separator + 1, matches);
	return image_is_go(image) ? refuse_go(image) : find_address(image, separator + 1, matches);
}
