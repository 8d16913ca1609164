// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "symbols/debuginfo.h"
#include "symbols/debuginfod.h"
#include "symbols/inlining.h"
#include "symbols/lookup.h"
#include "symbols/names.h"
#include "symbols/sizeless.h"
#include "util/diag.h"

#define QUICK_DWARF_BUDGET (24 << 20)
#define MAX_SIGNATURES 4

void matches_extents(const struct matches *matches, const struct image *image,
		     struct extents *extents)
{
	for (size_t i = 0; i < matches->count; i++)
		if (matches->items[i].image == image && !matches->items[i].function.ifunc)
			list_add(extents,
				 image_extent_at(image, matches->items[i].function.address));
	extents_sort(extents);
}

/* The last colon that is not in a "::", an "[abi:tag]" or objdump's "<f>:". */
static const char *file_separator(const char *span)
{
	const char *found = NULL;

	for (const char *at = strchr(span, ':'); at; at = strchr(at + 1, ':')) {
		if (at[1] == ':' && at[2] != ':')
			at++;
		else if (!at[1] && at > span && at[-1] == '>')
			break;
		else if (at - span < 4 || !text_after(at - 4, "[abi"))
			found = at;
	}
	return found;
}

/* Zero unless @typed is a whole hexadecimal number. */
static uint64_t parse_address(const char *typed)
{
	uint64_t address;
	char *end;

	errno = 0;
	address = strtoull(typed, &end, 16);
	return errno || *end ? 0 : address;
}

static void lookup_in_image(const struct lookup *lookup, const struct image *image,
			    struct matches *matches)
{
	struct symbols functions = {};

	if (!lookup->by_address)
		names_find(image, &lookup->spelling, &functions);
	else if (image_extent_at(image, parse_address(lookup->typed)).end)
		list_add(&functions, (struct symbol){ .name = lookup->typed,
						      .address = parse_address(lookup->typed) });
	for (size_t i = 0; i < functions.count; i++)
		list_add(matches, (struct match){ image, functions.items[i] });
	free(functions.items);
	image_release_pages(image);
}

void lookup_again(struct lookup *lookup, bool glob)
{
	lookup->matches.count = 0;
	spelling_free(&lookup->spelling);
	spelling_init(&lookup->spelling, lookup->typed, glob);
	for (size_t i = 0; i < lookup->images.count; i++)
		lookup_in_image(lookup, lookup->images.items[i], &lookup->matches);
}

bool lookup_covers(const struct lookup *lookup, const struct image *image)
{
	char *path __free = NULL;

	if (!lookup->file_name || (lookup->file && image_same_file(lookup->file, image)))
		return true;
	/* An address means nothing in another build. */
	if (lookup->by_address)
		return debuginfo_same_build(lookup->file, image);
	if (!strchr(lookup->file_name, '/'))
		return image_is_called(image, lookup->file_name);
	path = realpath(lookup->file_name, NULL);
	return path && !strcmp(path, image_name(image));
}

void lookup_in_late_image(struct lookup *lookup, const struct image *image, struct matches *matches)
{
	/* With no file at the start, nothing has shown yet whether the name is a glob. */
	if (!lookup->images.count)
		lookup_again(lookup, false);
	lookup_in_image(lookup, image, matches);
	if (!lookup->images.count && !matches->count && spelling_could_be_glob(lookup->typed)) {
		lookup_again(lookup, true);
		lookup_in_image(lookup, image, matches);
	}
}

/* The name by which a runtime's perf map would list a function that is called @typed; or NULL. */
static char *name_in_perf_map(const struct images *images, const char *typed)
{
	if (text_after(typed, "py::"))
		return xformat("%s%s", typed, strchr(typed + strlen("py::"), ':') ? "" : ":*");
	for (size_t i = 0; i < images->count; i++) {
		if (names_exported(images->items[i], "Py_Initialize"))
			return xformat("py::%s:*", typed);
		if (names_exported(images->items[i], "napi_module_register"))
			return xformat("*%s *", typed);
	}
	return NULL;
}

static bool runs_java(const struct images *images)
{
	for (size_t i = 0; i < images->count; i++)
		if (names_exported(images->items[i], "JLI_Launch") ||
		    names_exported(images->items[i], "JNI_CreateJavaVM"))
			return true;
	return false;
}

/* A line of advice for a name that may belong to an interpreted language; to be freed. */
static char *runtime_hint(const struct images *images, const char *typed)
{
	char *in_map __free = name_in_perf_map(images, typed);

	if (in_map)
		return xformat("\n  for a %s function, write --under 'jit:%s'",
			       text_after(in_map, "py::") ? "Python" : "JavaScript", in_map);
	if (runs_java(images))
		return xstrdup(
			"\n  only native functions can be named: JIT-compiled Java is not supported");
	return xstrdup("");
}

/* @symbol as it must be typed to mean only that code; to be freed. */
static char *inner_name(const char *symbol)
{
	return strstr(symbol, OPENMP_REGION) ? xstrdup(symbol) : spelling_readable(symbol);
}

/* Its name, to be freed; or NULL. */
static char *find_inner_body(const struct lookup *lookup, bool lambdas)
{
	for (size_t i = 0; i < lookup->images.count && !lookup->by_address; i++) {
		const char *symbol =
			names_inner_body(lookup->images.items[i], &lookup->spelling, lambdas);

		if (symbol)
			return inner_name(symbol);
	}
	return NULL;
}

void lookup_warn_of_inner_body(const struct lookup *lookup, const char *option)
{
	char *inner __free = find_inner_body(lookup, false);

	if (inner)
		diag_warn(
			"some code of %s lies in %s, and is missed when it runs outside a call of %s\n"
			"  if that is %s, write %s '%s%s%s'",
			lookup->typed, inner, lookup->typed,
			strstr(inner, OPENMP_REGION)
				? "an OpenMP region on other threads"
				: "the body of an async fn, or a closure that runs later",
			option, lookup->file_name ?: "", lookup->file_name ? ":" : "", inner);
}

void passed_over_add(struct passed_over *passed, const char *symbol, const char *reason)
{
	if (passed->count++)
		return;
	passed->symbol = symbol;
	snprintf(passed->reason, sizeof(passed->reason), "%s", reason);
}

int passed_over_report(const struct passed_over *passed, const struct lookup *lookup, size_t total)
{
	char *name __free = passed->count ? spelling_readable(passed->symbol) : NULL;

	if (!passed->count)
		return 0;
	if (passed->count == total)
		return fail(
			"nothing that '%s' matches can be probed: %s %s\n"
			"  name one exactly, to see what can be done; --under without --slower-than needs no probe",
			lookup->typed, name, passed->reason);
	diag_warn(
		"'%s' passes over %zu of its %zu functions, such as %s, which %s\n"
		"  name one exactly, to see what can be done; --under without --slower-than needs no probe",
		lookup->typed, passed->count, total, name, passed->reason);
	return 0;
}

/* The functions that the bare name in what was typed means, as they must be spelt; or NULL. */
static char *bare_name_hint(const struct lookup *lookup)
{
	struct spelling spelling __cleanup(spelling_free) = {};
	struct strings signatures __cleanup(strings_free) = {};
	char *bare __free = spelling_bare(lookup->typed), *list __free = NULL;
	struct symbols found = {};

	spelling_init(&spelling, bare, false);
	for (size_t i = 0; *bare && i < lookup->images.count; i++)
		names_find(lookup->images.items[i], &spelling, &found);
	for (size_t i = 0; i < found.count && i < MAX_SIGNATURES; i++)
		if (text_after(found.items[i].name, "_Z") && strchr(lookup->typed, '('))
			strings_take(&signatures, spelling_signature(found.items[i].name));
	free(found.items);
	if (!found.count)
		return NULL;
	if (!signatures.count)
		return xformat("did you mean %s? Give the name alone", bare);
	list = strings_join(&signatures, "', '", "' or '");
	return xformat("did you mean %s? For one overload, spell it as nm -C does: '%s'", bare,
		       list);
}

/* To be freed. */
static char *spelling_hint(const struct lookup *lookup, const struct suggestion *suggestion)
{
	const char *typed = lookup->typed;
	char *nearest __free = suggestion_hint(suggestion, "", "it may be inlined or stripped");

	if (*typed == '-')
		return xstrdup("that looks like an option; give the function's name before it");
	if (strpbrk(typed, ",|") && !strpbrk(typed, "(<[") && !strstr(typed, "operator"))
		return xstrdup("to name several functions, repeat the option for each");
	return bare_name_hint(lookup)
		       ?: xformat("%s\n  write FILE:FUNC if it is in a file that is loaded or run later, and kernel:FUNC if in the kernel",
				  nearest);
}

int lookup_report_missing(const struct lookup *lookup, const struct image_set *set)
{
	const struct images *images = &lookup->images;
	const char *first = image_name(images->items[0]);
	struct suggestion suggestion = { .typed = lookup->typed };
	char *runtime __free = runtime_hint(images, lookup->typed);
	char *inner __free = find_inner_body(lookup, true), *hint __free = NULL;

	for (size_t i = 0; i < images->count; i++)
		names_suggest(images->items[i], &suggestion);
	if (set->mismatched.count)
		hint = xformat(
			"the debug file %s is from another build, and was rejected; install the right one",
			set->mismatched.items[0]);
	else if (inner)
		hint = xformat("it may be inlined; did you mean '%s', which was written inside it?",
			       inner);
	else
		hint = spelling_hint(lookup, &suggestion);
	if (images->count == 1)
		return fail("no function '%s' in %s\n  %s%s", lookup->typed, first, hint, runtime);
	return fail("no function '%s' in %s or its %zu librar%s\n  %s%s", lookup->typed, first,
		    images->count - 1, images->count == 2 ? "y" : "ies", hint, runtime);
}

/* A line of a perf map, such as "JS:*main app.js:1" or "py::main:app.py", reads as FILE:FUNC. */
static bool is_from_perf_map(const char *name, const char *file)
{
	static const char *const prefixes[] = { "py::", "JS:", "LazyCompile:" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (text_after(name, prefixes[i]))
			return access(file, F_OK);
	return false;
}

static int choose_target_files(struct lookup *lookup, const char *option,
			       const struct image_set *set, const struct target *target)
{
	const char *name = lookup->typed;

	if (lookup->by_address)
		return fail("an address needs its file\n  write %s FILE:%s", option, name);
	if (set->program_problem)
		return fail("cannot look for functions in %s: %s\n  write %s FILE:%s",
			    target->program, set->program_problem, option, name);
	if (!set->of_target.count)
		return fail("there is no program to look for '%s' in\n  write %s FILE:%s", name,
			    option, name);
	for (size_t i = 0; i < set->of_target.count; i++)
		list_add(&lookup->images, set->of_target.items[i]);
	return 0;
}

static int refuse_debug_file(const struct lookup *lookup, const char *option,
			     const struct image_set *set, const struct image *debug)
{
	const char *program = "PROGRAM";

	for (size_t i = 0; i < set->of_target.count; i++)
		if (set->of_target.items[i] != debug &&
		    debuginfo_same_build(debug, set->of_target.items[i]))
			program = image_name(set->of_target.items[i]);
	return fail("%s is a debug file: it has symbols, but none of the code that runs\n"
		    "  write %s %s:%s; if its symbols are then not found, link the two with\n"
		    "  objcopy --add-gnu-debuglink=%s %s",
		    image_name(debug), option, program, lookup->typed, image_name(debug), program);
}

static int choose_named_file(struct lookup *lookup, const char *option, struct image_set *set,
			     const char *file)
{
	struct image *image;

	lookup->file_name = xstrdup(file);
	if (lookup->file_may_come_later && !lookup->by_address && !image_set_can_find(set, file) &&
	    (text_after(file, "lib") || strstr(file, ".so")))
		return 0;
	image = image_set_find(set, option, file);
	if (!image)
		return -1;
	if (image_lacks_code(image))
		return refuse_debug_file(lookup, option, set, image);
	lookup->file = image;
	list_add(&lookup->images, image);
	return 0;
}

/* Only for a name that no file here knows, and only until one does. */
static void download_until_found(struct lookup *lookup)
{
	struct inlining inlining = { .budget = QUICK_DWARF_BUDGET };

	for (size_t i = 0; i < lookup->images.count && !inlining.copies; i++)
		inlining_find(&inlining, lookup->images.items[i], &lookup->spelling,
			      &(struct extents){});
	for (size_t i = 0; i < lookup->images.count && !inlining.copies && !lookup->matches.count;
	     i++) {
		if (!debuginfo_download(lookup->images.items[i]))
			continue;
		sizeless_add(lookup->images.items[i]);
		lookup_again(lookup, false);
		if (!lookup->matches.count && spelling_could_be_glob(lookup->typed))
			lookup_again(lookup, true);
		if (!lookup->matches.count)
			inlining_find(&inlining, lookup->images.items[i], &lookup->spelling,
				      &(struct extents){});
	}
}

int lookup_start(struct lookup *lookup, const char *option, const char *name, struct image_set *set,
		 const struct target *target)
{
	const char *separator = file_separator(name);
	char *file __free = separator ? xstrndup(name, separator - name) : NULL;

	lookup->typed = separator ? separator + 1 : name;
	lookup->by_address = text_after(lookup->typed, "0x");
	if (file && (!*file || !*lookup->typed))
		return fail("%s '%s' lacks a file or a function\n  write FILE:FUNC", option, name);
	if (file && is_from_perf_map(name, file))
		return fail(
			"'%s' is a name from a runtime's perf map, not FILE:FUNC\n  write --under 'jit:%s*'",
			name, name);
	if (file && !lookup->typed[strspn(lookup->typed, "0123456789")])
		return fail("'%s' looks like a line of source, or an address with no 0x\n"
			    "  give the function's name, or write FILE:0xADDRESS",
			    name);
	if (image_set_load(set, target) ||
	    (file ? choose_named_file(lookup, option, set, file)
		  : choose_target_files(lookup, option, set, target)))
		return -1;
	lookup_again(lookup, false);
	if (!lookup->matches.count && lookup->by_address)
		return fail(
			"no function is at %s in %s\n  give its address in the file, as nm and objdump show it",
			lookup->typed, image_name(lookup->file));
	if (!lookup->matches.count && spelling_could_be_glob(lookup->typed))
		lookup_again(lookup, true);
	if (!lookup->matches.count && debuginfod_is_wanted())
		download_until_found(lookup);
	return 0;
}

void lookup_free(struct lookup *lookup)
{
	spelling_free(&lookup->spelling);
	free(lookup->file_name);
	free(lookup->images.items);
	free(lookup->matches.items);
}
