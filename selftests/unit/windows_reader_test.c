// SPDX-License-Identifier: GPL-2.0-only
#include "perfdata/windows_reader.h"
#include "tap.h"
#include "util/memory.h"

#define HEADER_OF(version)                                                                      \
	"{\"format\":\"perfgate-windows\",\"version\":" version ",\"id\":\"9f3c1a7be2d04455\"," \
	"\"triggers\":\"--in f\",\"scope\":\"thread\",\"slower_than_ns\":5,\"start_ns\":1}\n"
#define HEADER HEADER_OF("1")
#define WINDOW(start, end, tid, more)                                           \
	"{\"start_ns\":" #start ",\"end_ns\":" #end ",\"pid\":7,\"tid\":" #tid  \
	",\"thread\":\"t\","                                                    \
	"\"on_cpu_ns\":3,\"off_cpu_ns\":4,\"samples\":5,\"blocked_samples\":6," \
	"\"outcome\":\"closed\"" more "}\n"
#define TOTALS(histogram)                                                            \
	"{\"totals\":{\"end_ns\":99,\"windows\":1000,\"kept\":4,\"lost_windows\":0," \
	"\"lost_samples\":0,\"histogram\":[" histogram "]}}\n"

static const char whole[] = HEADER WINDOW(30, 40, 9, "") WINDOW(10, 20, 8, ",\"later\":[1]")
	WINDOW(50, 90, 7, ",\"everyone\":true") WINDOW(30, 40, 6, ",\"inherited\":true")
		TOTALS("[1,2,500],[2,3,490],[4,5,9],[40,42,1]");

static char *parse(struct windows_file *file, const char *text, size_t size)
{
	FILE *stream __fclose = fmemopen((void *)text, size, "r");

	return windows_file_parse(file, stream);
}

static void check_refusal(const char *text, const char *wanted)
{
	struct windows_file file __cleanup(windows_file_free) = {};
	char *problem __free = parse(&file, text, strlen(text));

	if (!CHECK(problem && strstr(problem, wanted) && strstr(problem, "\n  ")))
		printf("# wanted '%s' for %s", wanted, text);
}

static void windows_are_ranked(void)
{
	struct windows_file file __cleanup(windows_file_free) = {};
	static const int tids[] = { 7, 8, 6, 9 };

	CHECK_TEXT(parse(&file, whole, strlen(whole)), NULL);
	CHECK(file.complete && file.total == 1000 && file.counted == 1000);
	if (!CHECK(file.windows.count == ARRAY_SIZE(tids)))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(tids); i++) {
		CHECK(file.windows.items[i].tid == tids[i]);
		CHECK(file.windows.items[i].everyone == (tids[i] == 7));
		CHECK(file.windows.items[i].inherited == (tids[i] == 6));
	}
}

static void percentiles_take_the_nearest_rank(void)
{
	static const unsigned int cases[][2] = {
		{ 5000, 1 }, { 5001, 2 }, { 9900, 2 }, { 9990, 4 }, { 9991, 40 }, { 10000, 40 },
	};
	struct windows_file file __cleanup(windows_file_free) = {};

	CHECK(!windows_file_percentile(&file, 5000));
	CHECK_TEXT(parse(&file, whole, strlen(whole)), NULL);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		CHECK(windows_file_percentile(&file, cases[i][0])->from_ns == cases[i][1]);
}

static void a_cut_at_any_byte_keeps_the_whole_lines(void)
{
	size_t lines = 0;

	for (size_t size = 1; size < strlen(whole) - 1; size++) {
		struct windows_file file __cleanup(windows_file_free) = {};
		char *problem __free = parse(&file, whole, size);

		/* A line is whole even without its newline. */
		lines += whole[size] == '\n';
		if (lines)
			CHECK(!problem && !file.complete && file.windows.count == lines - 1);
		else
			CHECK(problem && strstr(problem, "is cut off"));
	}
}

static void an_editor_does_no_harm(void)
{
	static const char text[] =
		"\xef\xbb\xbf" HEADER "\r\n" WINDOW(1, 2, 3, "") TOTALS("") "\t\r\n";
	struct windows_file file __cleanup(windows_file_free) = {};

	CHECK_TEXT(parse(&file, text, strlen(text)), NULL);
	CHECK(file.complete && file.windows.count == 1);
}

static void refusals_say_why(void)
{
	check_refusal("hello", "is not a windows file");
	check_refusal(WINDOW(1, 2, 3, ""), "is not a windows file");
	check_refusal("{\"format\":\"perfgate-windows\",\"version\":3}\n", "is newer");
	check_refusal(HEADER_OF("NaN"), "malformed at line 1");
	check_refusal(HEADER_OF("0"), "line 1: \"version\"");
	check_refusal(HEADER "{\"start\n" TOTALS(""), "malformed at line 2");
	check_refusal(HEADER "[]\n", "line 2: \"start_ns\"");
	check_refusal(HEADER WINDOW(2, 1, 3, ""), "line 2: \"end_ns\"");
	check_refusal(HEADER WINDOW(-1, 1, 3, ""), "line 2: \"start_ns\"");
	check_refusal(HEADER WINDOW(1.5, 2, 3, ""), "line 2: \"start_ns\"");
	check_refusal(HEADER WINDOW(1, 2, 4294967297, ""), "line 2: \"tid\"");
	check_refusal(HEADER WINDOW(1, 2, 3, ",\"everyone\":1"), "line 2: \"everyone\"");
	check_refusal(HEADER WINDOW(1, 2, 3, ",\"label\":1.5"), "line 2: \"label\"");
	check_refusal(HEADER WINDOW(1, 2, 3, ",\"key\":\"0xg\""), "line 2: \"key\"");
	check_refusal(HEADER WINDOW(1, 2, 3, ",\"typical\":true"), "line 2: \"typical\"");
	check_refusal(HEADER WINDOW(1, 2, 3, ",\"sleeping_ns\":4"), "line 2: \"waiting_ns\"");
	check_refusal(HEADER WINDOW(1, 2, 3, ",\"samples_by_event\":{\"a\":-1}"),
		      "line 2: \"samples_by_event\"");
	check_refusal(HEADER TOTALS("[2,3,1],[1,2,1]"), "line 2: \"histogram\"");
	check_refusal(HEADER TOTALS("[1,2]"), "line 2: \"histogram\"");
	check_refusal(HEADER TOTALS("[1,2,9223372036854775807],[2,3,1]"), "line 2: \"histogram\"");
	check_refusal(HEADER TOTALS("") HEADER, "line 3: it comes after the totals");
}

int main(void)
{
	RUN(windows_are_ranked);
	RUN(percentiles_take_the_nearest_rank);
	RUN(a_cut_at_any_byte_keeps_the_whole_lines);
	RUN(an_editor_does_no_harm);
	RUN(refusals_say_why);
	return tap_done();
}
