// SPDX-License-Identifier: GPL-2.0-only
#include "tap.h"
#include "util/memory.h"
#include "util/text.h"

static void durations_as_people_type_them(void)
{
	static const struct {
		const char *text;
		uint64_t ns;
	} cases[] = {
		{ "5ms", 5000000 },	    { "5 ms", 5000000 },      { "5\u00a0ms", 5000000 },
		{ " 0.5s\r\n", 500000000 }, { ".5s", 500000000 },     { "500us", 500000 },
		{ "500\u00b5s", 500000 },   { "500\u03bcs", 500000 }, { "10m", 600000000000 },
		{ "1.1S", 1100000000 },	    { "2h", 7200000000000 },  { "7ns", 7 },
		{ "2 min", 120000000000 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		uint64_t ns = 0;

		CHECK_TEXT(text_to_duration(cases[i].text, &ns), NULL);
		CHECK(ns == cases[i].ns);
	}
}

static void doubtful_durations_are_refused(void)
{
	static const char *const cases[][2] = {
		{ "5", "ms, s, m" }, { "", "not a number" },   { "-1s", "not a number" },
		{ "0s", "zero" },    { "1,5s", "comma" },      { "1m30s", "one unit" },
		{ "1e3s", "unit" },  { "0x10s", "unit" },      { "infs", "not a number" },
		{ "9999h", "year" }, { ".s", "not a number" }, { "1 000ms", "unit" },
	};
	uint64_t ns;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		CHECK(strstr(text_to_duration(cases[i][0], &ns) ?: "", cases[i][1]));
}

static void numbers_are_whole_and_bounded(void)
{
	long number;

	CHECK(text_to_number("010", 10, &number) && number == 10);
	CHECK(!text_to_number("11", 10, &number));
	CHECK(!text_to_number("", 10, &number));
	CHECK(!text_to_number("-1", 10, &number));
	CHECK(!text_to_number("1x", 10, &number));
	CHECK(!text_to_number("99999999999999999999", INT64_MAX, &number));
}

static void check_suggestion(const char *typed, const char *wanted)
{
	static const char *const names[] = { "parse_requests", "parse_request", "write", "read" };
	struct suggestion suggestion = { .typed = typed };
	char *hint __free = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		suggestion_offer(&suggestion, names[i]);
	hint = suggestion_hint(&suggestion, "", "none");
	CHECK_TEXT(hint, wanted);
}

static void the_nearest_name_is_suggested(void)
{
	check_suggestion("parse_reqest", "did you mean parse_request?");
	check_suggestion("wirte", "did you mean write?");
	check_suggestion("READ", "did you mean read?");
	check_suggestion("main", "none");
}

static void any_bytes_become_json_text(void)
{
	json_auto_t *mended = text_to_json("caf\xc3\xa9 \xff\xe2\x82\"");
	/* An overlong form, a surrogate, one past the last code point, and the last. */
	json_auto_t *edges =
		text_to_json("\xc0\x80 \xed\xa0\x80 \xf4\x90\x80\x80 \xf4\x8f\xbf\xbf");

	CHECK_TEXT(json_string_value(mended), "caf\xc3\xa9 ???\"");
	CHECK_TEXT(json_string_value(edges), "?? ??? ???? \xf4\x8f\xbf\xbf");
	for (int round = 0; round < 2000; round++) {
		json_auto_t *string = NULL;
		char text[12] = {};
		uint64_t ns;

		for (size_t i = 0; i < sizeof(text) - 1; i++)
			text[i] = (char)(seeded_random() % 255 + 1);
		string = text_to_json(text);
		CHECK(json_string_length(string) == strlen(text));
		CHECK(text_to_duration(text, &ns));
	}
}

int main(void)
{
	RUN(durations_as_people_type_them);
	RUN(doubtful_durations_are_refused);
	RUN(numbers_are_whole_and_bounded);
	RUN(the_nearest_name_is_suggested);
	RUN(any_bytes_become_json_text);
	return tap_done();
}
