// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "trigger/kind.h"
#include "util/diag.h"
#include "util/text.h"

#define RETURN_SUFFIX "%return"
#define KEYED_FORM "write --from POINT --key VALUE --to POINT --key VALUE"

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
	free(span->condition);
	free(span->label);
	free(span->key);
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

/* The last span, if it has one of the @uses, which is a mask; otherwise NULL. */
static struct span *last_span(const struct spans *spans, unsigned int uses)
{
	struct span *span = spans->count ? &spans->items[spans->count - 1] : NULL;

	return span && (uses >> span->use & 1) ? span : NULL;
}

int spans_add_condition(struct spans *spans, const char *text)
{
	struct span *span = last_span(spans, 1 << USE_IN | 1 << USE_FROM);

	if (!span)
		return fail(
			"--if '%s' does not follow an --in or a --from\n"
			"  write --in SPAN --if CONDITION, or --from POINT --if CONDITION --to POINT",
			text);
	if (span->condition)
		return fail("%s has a second --if\n  join the two with &&", span->typed);
	span->condition = condition_parse("--if", text);
	return span->condition ? 0 : -1;
}

int spans_add_label(struct spans *spans, const char *text)
{
	struct span *span = last_span(spans, 1 << USE_IN | 1 << USE_FROM);

	if (!span)
		return fail(
			"--label '%s' does not follow an --in, a --from or an --under\n"
			"  a label is read as its window opens: write --from POINT --label VALUE --to POINT",
			text);
	if (span->label)
		return fail("%s has a second --label\n  a window has one; leave out the other",
			    span->typed);
	span->label = value_parse("--label", text);
	return span->label ? 0 : -1;
}

int spans_add_key(struct spans *spans, const char *text)
{
	struct span *span = last_span(spans, 1 << USE_FROM | 1 << USE_TO);

	if (!span)
		return fail("--key '%s' does not follow a --from or a --to\n  " KEYED_FORM, text);
	if (span->key)
		return fail("%s has a second --key\n  " KEYED_FORM, span->typed);
	span->key = value_parse("--key", text);
	if (span->key && span->key->is_text)
		return source_fail(
			&span->key->source, text + strcspn(text, "sS"),
			"a key is a number, not a text\n  use the request's address or its id");
	return span->key ? 0 : -1;
}

static int check_keys(const struct spans *spans)
{
	const struct span *from = NULL;

	for (size_t i = 0; i < spans->count; i++) {
		const struct span *span = &spans->items[i];

		if (span->use == USE_FROM)
			from = span;
		if (from && span->use == USE_TO && !from->key != !span->key)
			return fail("%s has a --key, but %s has none\n  " KEYED_FORM,
				    (from->key ? from : span)->typed,
				    (from->key ? span : from)->typed);
	}
	return 0;
}

int spans_check(const struct spans *spans)
{
	size_t pairs = spans_count(spans, USE_TO);

	for (size_t i = 0; i < spans->count; i++)
		if (spans->items[i].use == USE_FROM && spans->items[i].pair == pairs)
			return fail(
				"--from '%s' has no --to\n  write --from POINT --to POINT, or --in SPAN",
				text_after(spans->items[i].typed, "--from "));
	return check_keys(spans);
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

static void add_as_typed(struct strings *words, const struct source *source)
{
	const char *quote = source->text[strcspn(source->text, " \"&()*<>")] ? "'" : "";

	strings_take(words, xformat("%s %s%s%s", source->option, quote, source->text, quote));
}

char *spans_as_typed(const struct spans *spans)
{
	struct strings words __cleanup(strings_free) = {};

	for (size_t i = 0; i < spans->count; i++) {
		const struct span *span = &spans->items[i];

		strings_add(&words, span->typed);
		if (span->condition)
			add_as_typed(&words, &span->condition->source);
		if (span->key)
			add_as_typed(&words, &span->key->source);
		if (span->label)
			add_as_typed(&words, &span->label->source);
	}
	return strings_join(&words, " ", " ");
}

void spans_free(struct spans *spans)
{
	for (size_t i = 0; i < spans->count; i++)
		span_free(&spans->items[i]);
	free(spans->items);
	*spans = (struct spans){};
}
