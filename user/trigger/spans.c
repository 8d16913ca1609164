// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "trigger/kind.h"
#include "util/diag.h"
#include "util/text.h"

#define RETURN_SUFFIX "%return"

const struct trigger_kind *const trigger_kinds[] = {
#define TRIGGER_KIND(name) (&name##_trigger),
#include "trigger/kinds.h"
#undef TRIGGER_KIND
};
const size_t nr_trigger_kinds = ARRAY_SIZE(trigger_kinds);

char *span_forms(bool of_calls)
{
	struct strings forms __cleanup(strings_free) = {};

	for (size_t i = 0; i < nr_trigger_kinds; i++) {
		const struct trigger_syntax *syntax = &trigger_kinds[i]->syntax;

		if (syntax->naming != NAMED_BY_OPTION && syntax->names_calls == of_calls)
			strings_add(&forms, syntax->form);
	}
	return strings_join(&forms, ", ", " or ");
}

/* Moves *@name past the prefix. */
static const struct trigger_kind *kind_of(const char **name)
{
	const struct trigger_kind *bare = NULL;

	for (size_t i = 0; i < nr_trigger_kinds; i++) {
		const struct trigger_syntax *syntax = &trigger_kinds[i]->syntax;
		const char *rest =
			syntax->naming == NAMED_BY_PREFIX ? text_after(*name, syntax->word) : NULL;

		if (syntax->naming == NAMED_BARE)
			bare = trigger_kinds[i];
		/* syscall::f is a C++ name. */
		if (rest && *rest != ':') {
			*name = rest;
			return trigger_kinds[i];
		}
	}
	return bare;
}

static struct span parse(const char *option, const char *value, enum span_use use)
{
	const char *suffix = strrchr(value, '%');
	struct span span = { .use = use, .typed = xformat("%s %s", option, value) };
	char *bare __free = NULL;
	const char *name;

	span.at_return = suffix && !strcmp(suffix, RETURN_SUFFIX);
	bare = span.at_return ? xstrndup(value, suffix - value) : xstrdup(value);
	name = bare;
	span.kind = kind_of(&name);
	span.name = xstrdup(name);
	return span;
}

static void span_free(struct span *span)
{
	free(span->typed);
	free(span->name);
}

/* On success @spans owns what @span held. */
static int add(struct spans *spans, struct span *span)
{
	if (span->kind->parse && span->kind->parse(span, spans))
		return -1;
	list_add(spans, *span);
	*span = (struct span){};
	return 0;
}

size_t spans_count(const struct spans *spans, enum span_use use)
{
	size_t count = 0;

	for (size_t i = 0; i < spans->count; i++)
		count += spans->items[i].use == use;
	return count;
}

int spans_add_in(struct spans *spans, const char *value)
{
	struct span span __cleanup(span_free) = parse("--in", value, USE_IN);
	char *forms __free = span_forms(true);

	if (spans_count(spans, USE_IN) == MAX_SPANS)
		return fail("--in is given more than %d times\n  use a glob", MAX_SPANS);
	if (!*span.name && !span.at_return)
		return fail("--in '%s' names nothing\n  give %s", value, forms);
	if (!span.kind->syntax.names_calls || span.at_return)
		return fail("--in '%s' is a point, not a span\n  write --from POINT --to POINT",
			    value);
	return add(spans, &span);
}

static int add_point(struct spans *spans, const char *option, const char *value, enum span_use use)
{
	char *calls __free = span_forms(true), *points __free = span_forms(false);
	struct span span __cleanup(span_free) = parse(option, value, use);

	span.pair = spans_count(spans, USE_TO);
	if (!*span.name)
		return fail("%s '%s' names nothing\n  give %s, with or without %%return;\n  %s",
			    option, value, calls, points);
	if (span.at_return && !span.kind->syntax.names_calls)
		return fail("%s '%s' has no return\n  leave out %%return", option, value);
	return add(spans, &span);
}

int spans_check(const struct spans *spans)
{
	size_t pairs = spans_count(spans, USE_TO);

	for (size_t i = 0; i < spans->count; i++)
		if (spans->items[i].use == USE_FROM && spans->items[i].pair == pairs)
			return fail(
				"--from '%s' has no --to\n  write --from POINT --to POINT, or --in SPAN",
				text_after(spans->items[i].typed, "--from "));
	return 0;
}

int spans_add_from(struct spans *spans, const char *value)
{
	if (spans_check(spans))
		return -1;
	if (spans_count(spans, USE_FROM) == MAX_PAIRS)
		return fail("--from is given more than %d times\n  use a glob", MAX_PAIRS);
	return add_point(spans, "--from", value, USE_FROM);
}

int spans_add_to(struct spans *spans, const char *value)
{
	if (spans_count(spans, USE_FROM) == spans_count(spans, USE_TO))
		return fail("--to '%s' has no --from before it\n  write --from POINT --to POINT",
			    value);
	return add_point(spans, "--to", value, USE_TO);
}

int spans_add_option(struct spans *spans, const struct trigger_kind *kind, const char *value)
{
	const struct trigger_syntax *syntax = &kind->syntax;
	const char *joint = syntax->value_optional ? "=" : " ";
	struct span span __cleanup(span_free) = {
		.kind = kind,
		.use = USE_OPTION,
		.typed = xformat("--%s%s%s", syntax->word, value ? joint : "", value ?: ""),
		.name = xstrdup(value ?: ""),
	};

	if (value && !*value)
		return fail("%s names no file\n  write --%s%s%s", span.typed, syntax->word, joint,
			    syntax->form);
	if (add(spans, &span))
		return -1;
	for (size_t i = 0; i < spans->count - 1; i++) {
		if (spans->items[i].kind == kind) {
			span_free(&spans->items[i]);
			spans->items[i] = spans->items[--spans->count];
		}
	}
	return 0;
}

char *spans_as_typed(const struct spans *spans)
{
	struct strings words __cleanup(strings_free) = {};

	for (size_t i = 0; i < spans->count; i++)
		strings_add(&words, spans->items[i].typed);
	return strings_join(&words, " ", " ");
}

void spans_free(struct spans *spans)
{
	for (size_t i = 0; i < spans->count; i++)
		span_free(&spans->items[i]);
	free(spans->items);
	*spans = (struct spans){};
}
