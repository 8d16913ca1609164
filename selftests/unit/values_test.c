// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "arch/arguments.h"
#include "probe/globs.h"
#include "probe/values.h"
#include "bad_operands.h"
#include "tap.h"
#include "util/diag.h"

static bool same_term(const struct term *a, const struct term *b)
{
	return a->origin == b->origin && a->argument == b->argument &&
	       !memcmp(&a->formula, &b->formula, sizeof(a->formula));
}

static bool mean_the_same(const char *one, const char *other)
{
	struct condition *a __free = condition_parse("--if", one);
	struct condition *b __free = condition_parse("--if", other);
	bool same = a && b && a->count == b->count;

	for (size_t i = 0; same && i < a->count; i++) {
		const struct comparison *x = &a->items[i], *y = &b->items[i];

		same = same_term(&x->value.number, &y->value.number) &&
		       same_term(&x->value.length, &y->value.length) &&
		       x->accepted == y->accepted && x->number == y->number &&
		       !memcmp(&x->glob, &y->glob, sizeof(x->glob));
	}
	return same;
}

static void spellings(void)
{
	CHECK(mean_the_same("arg2>4096", " ARG2\t>\u00a00x1000\r\n"));
	CHECK(mean_the_same("arg0 == 420", "arg0 == +0644"));
	CHECK(mean_the_same("retval == -1", "retval == \u2212 1"));
	CHECK(mean_the_same("(s32)arg0 < 1", "( int )(arg0) < 1"));
	CHECK(mean_the_same("(u64)arg0 < 1", "(unsigned long long)arg0 < 1"));
	CHECK(mean_the_same("(u32)*(arg0-8) < 1", "*(uint32 *)(arg0 + -0x8) < 1"));
	CHECK(mean_the_same("*arg0+8 == 1", "(*(arg0))+8 == 1"));
	CHECK(mean_the_same("str(arg0) == \"a*\"", "str((const char *)arg0) == 'a*'"));
	CHECK(mean_the_same("str(arg0) == \"a*\"", "str (arg0)==\u201ca*\u201d"));
	CHECK(mean_the_same("str(arg0) == \"a\\\"b\\n\"", "str(arg0) == \u2018a\"b\n\u2019"));
	CHECK(mean_the_same("arg0==1&&arg1==2", "((arg0) == 1) and ((arg1 == 2))"));
	CHECK(!mean_the_same("*arg0+8 == 1", "*(arg0+8) == 1"));
	CHECK(!mean_the_same("(s32)arg0 == 1", "(u32)arg0 == 1"));
}

static void check_mistake(const char *text, int column, const char *cause)
{
	struct strings said __cleanup(strings_free) = {};
	char *caret __free = xformat("\n    %s\n    %*s^\n  ", text, column, "");

	diag_divert(&said);
	CHECK(!condition_parse("--if", text));
	diag_divert(NULL);
	if (CHECK(said.count == 1) &&
	    !CHECK(strstr(said.items[0], caret) && strstr(said.items[0], cause)))
		printf("# for %s: %s\n", text, said.items[0]);
}

static void mistakes(void)
{
	check_mistake("", 0, "a value is missing");
	check_mistake("arg2", 4, "a comparison is missing");
	check_mistake("arg2 = 1", 5, "expected a comparison");
	check_mistake("arg2 >> 1", 5, "expected a comparison");
	check_mistake("arg2 & 1", 5, "no operator &");
	check_mistake("arg2 > 4,096", 7, "not a plain whole number");
	check_mistake("arg2 > 09", 7, "octal");
	check_mistake("arg2 > 18446744073709551616", 7, "64 bits");
	check_mistake("arg2 > -9223372036854775809", 7, "64 bits");
	check_mistake("1 < arg2", 0, "the number comes last");
	check_mistake("size > 1", 0, "no value 'size'");
	check_mistake("(u33)arg0 > 1", 1, "no type 'u33'");
	check_mistake("*(word *)arg0 > 1", 2, "no type 'word'");
	check_mistake("arg0->size > 1", 4, "by its offset");
	check_mistake("*((u32 *)arg0+1) > 1", 13, "inside the cast");
	check_mistake("*(arg0+8", 8, "')' is missing");
	check_mistake("*(arg0+8 > 1", 9, "expected ')'");
	check_mistake("arg0 == 1 || arg0 == 2", 10, "no 'or'");
	check_mistake("arg0 == \"a\"", 8, "str(VALUE)");
	check_mistake("\u2018arg0 == 1\u2019", 0, "straight quotes");
	check_mistake("str(arg0) == GET", 13, "in quotes");
	check_mistake("str(arg0) < \"a\"", 10, "no order");
	check_mistake("str(arg0) == \"a\\\"", 13, "never closed");
	check_mistake("str(arg0) == \"\u00e9[a\"", 15, "never closed");
	check_mistake("str(arg0) == \"\\d\"", 14, "no such escape");
	check_mistake("*str(arg0) == 1", 1, "outermost");
	check_mistake("arg0>1&&arg0>1&&arg0>1&&arg0>1&&arg0>1", 32, "at most 4");
	check_mistake("***************arg0 > 1", 20, "at most 14");
}

static bool matches(const char *pattern, const char *text)
{
	struct glob_code glob;
	uint64_t states = 1;
	const char *at;

	CHECK(!glob_compile(&glob, pattern, pattern + strlen(pattern), &at));
	while (*text)
		states = glob_advance(&glob, states, *text++);
	return states & glob.matched;
}

static void globs_agree_with_fnmatch(void)
{
	static const char *const parts[] = { "a",    "b",    "*",   "?",
					     "[ab]", "[!a]", "\\*", "[[:punct:]]" };

	for (int round = 0; round < 5000; round++) {
		struct strings chosen __cleanup(strings_free) = {};
		char *pattern __free = NULL, text[8] = {};

		for (uint32_t i = seeded_random() % 6; i > 0; i--)
			strings_add(&chosen, parts[seeded_random() % ARRAY_SIZE(parts)]);
		for (uint32_t i = seeded_random() % 7; i > 0; i--)
			text[i - 1] = "ab*/"[seeded_random() % 4];
		pattern = strings_join(&chosen, "", "");
		CHECK(matches(pattern, text) == !fnmatch(pattern, text, 0));
	}
}

static void a_wildcard_is_one_character(void)
{
	CHECK(matches("a?b", "a\u20acb"));
	CHECK(matches("[!a]\u00e9", "\u00e9\u00e9"));
	CHECK(!matches("a??b", "a\u20acb"));
	CHECK(!matches("*??", "\u20ac"));
}

static void the_longest_glob(void)
{
	char pattern[MAX_GLOB_LENGTH + 2] = {};
	struct glob_code glob;
	const char *at;

	memset(pattern, 'a', MAX_GLOB_LENGTH);
	CHECK(matches(pattern, pattern));
	CHECK(!matches(pattern, pattern + 1));
	pattern[MAX_GLOB_LENGTH] = 'a';
	CHECK(glob_compile(&glob, pattern, pattern + strlen(pattern), &at));
	CHECK(at == pattern + MAX_GLOB_LENGTH);
}

static void usdt_operands_of_no_known_form(void)
{
	static const char *const texts[] = { BAD_OPERANDS };
	struct usdt_operand operand;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		CHECK(!arch_parse_usdt_operand(texts[i], &operand));
}

int main(void)
{
	RUN(spellings);
	RUN(mistakes);
	RUN(globs_agree_with_fnmatch);
	RUN(a_wildcard_is_one_character);
	RUN(the_longest_glob);
	RUN(usdt_operands_of_no_known_form);
	return tap_done();
}
