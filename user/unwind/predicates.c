// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "unwind/predicates.h"
#include "util/diag.h"
#include "util/text.h"

#define FORMS "FUNC, FILE:FUNC, kernel:FUNC, syscall:NAME or jit:NAME"

static const char *const prefixes[] = {
	[CODE_KERNEL] = "kernel:",
	[CODE_SYSCALL] = "syscall:",
	[CODE_JIT] = "jit:",
};

/* What follows @prefix, or NULL. kernel::f is a C++ name. */
static const char *after_prefix(const char *value, const char *prefix)
{
	const char *rest = text_after(value, prefix);

	return rest && *rest != ':' ? rest : NULL;
}

static bool names_point(const char *value)
{
	const char *suffix = strrchr(value, '%');

	return (suffix && !strcmp(suffix, "%return")) || after_prefix(value, "usdt:") ||
	       after_prefix(value, "tracepoint:");
}

int predicates_add(struct predicates *predicates, uint8_t mark, const char *value)
{
	const char *option = mark == MARK_FOR_UNDER ? "--under" : "--not-under";
	struct predicate predicate = { option, value, value, CODE_USER, mark };

	for (enum code_kind kind = CODE_KERNEL; kind < ARRAY_SIZE(prefixes); kind++) {
		if (after_prefix(value, prefixes[kind])) {
			predicate.name = after_prefix(value, prefixes[kind]);
			predicate.kind = kind;
		}
	}
	if (!*predicate.name)
		return fail("%s '%s' names nothing\n  give " FORMS, option, value);
	if (predicate.kind != CODE_JIT && names_point(value))
		return fail("%s '%s' is a point, which is never on a stack\n"
			    "  give a function, or write --from POINT --to POINT",
			    option, value);
	for (size_t i = 0; i < predicates->count; i++)
		if (predicates->items[i].mark != mark && !strcmp(predicates->items[i].value, value))
			return fail(
				"no sample is both under '%s' and not under it\n  leave out one of the two",
				value);
	if (predicates->count == MAX_PREDICATES)
		return fail("--under and --not-under are given more than %d times\n  use a glob",
			    MAX_PREDICATES);
	predicates->items[predicates->count++] = predicate;
	return 0;
}

int predicates_check(const struct predicates *predicates)
{
	if (predicates->keep_undecided && !predicates->count)
		return fail("--keep-undecided needs a stack to walk\n"
			    "  add --under FUNC or --not-under FUNC, or leave it out");
	return 0;
}

char *predicates_as_typed(const struct predicates *predicates)
{
	struct strings words __cleanup(strings_free) = {};

	for (size_t i = 0; i < predicates->count; i++)
		strings_take(&words, xformat("%s %s", predicates->items[i].option,
					     predicates->items[i].value));
	return strings_join(&words, " ", " ");
}
