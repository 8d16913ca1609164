// SPDX-License-Identifier: GPL-2.0-only
/* perfgate doctor: its findings as text or as JSON. */
#include <inttypes.h>
#include <string.h>
#include <sys/utsname.h>

#include "cli/print.h"
#include "doctor/doctor.h"
#include "doctor/self_test.h"
#include "util/diag.h"
#include "util/text.h"

#define EXIT_GATE_IS_WRONG 1

static void print_finding(const struct finding *finding)
{
	char *text __free = NULL;

	if (finding->available)
		text = xstrdup("yes");
	else if (finding->tried)
		text = xformat("no: %s\n      %s", finding->reason, finding->remedy);
	else
		text = xformat("not tried; %s", finding->remedy);
	text_mask_controls(text, "\n");
	printf("  %-26s %s\n", finding->label, text);
}

static void print_text(const struct diagnosis *diagnosis, const char *kernel)
{
	printf("perfgate " PERFGATE_VERSION " on Linux %s\n", kernel);
	for (size_t i = 0; i < diagnosis->count; i++) {
		const struct finding *finding = &diagnosis->items[i];

		if (!i || strcmp(finding->group, finding[-1].group) != 0)
			printf("\n%s:\n", finding->group);
		print_finding(finding);
	}
	if (diagnosis->can_record)
		printf("\nperfgate record works here, with the %s engine.\n", diagnosis->engine);
	else
		puts("\nperfgate record cannot run: it needs the gate, perf and one engine.");
}

static json_t *text_or_null(const char *text)
{
	return text ? text_to_json(text) : json_null();
}

static void print_json(const struct diagnosis *diagnosis, const char *kernel)
{
	json_auto_t *report =
		json_pack("{s:s, s:o, s:b, s:o}", "perfgate", PERFGATE_VERSION, "kernel",
			  text_to_json(kernel), "can_record", diagnosis->can_record, "engine",
			  text_or_null(diagnosis->engine));

	for (size_t i = 0; i < diagnosis->count; i++) {
		const struct finding *finding = &diagnosis->items[i];

		if (!json_object_get(report, finding->group))
			json_object_set_new(report, finding->group, json_object());
		json_object_set_new(json_object_get(report, finding->group), finding->key,
				    json_pack("{s:b, s:b, s:o, s:o}", "available",
					      finding->available, "tried", finding->tried, "reason",
					      text_or_null(finding->reason), "remedy",
					      text_or_null(finding->remedy)));
	}
	print_versioned_json(report);
}

static void print_self_test(const struct self_test *test)
{
	printf("--%-6s %s, %s engine: %" PRIu64 " kept, %" PRIu64 " dropped; %" PRIu64
	       " leaked, %" PRIu64 " missed\n",
	       test->option, test->event, test->engine, test->kept, test->dropped, test->leaked,
	       test->missed);
	if (test->fault)
		printf("      failed: %s\n", test->fault);
	fflush(stdout);
}

static json_t *self_test_json(const struct self_test *test)
{
	return json_pack("{s:b, s:o, s:o, s:s, s:I, s:I, s:I, s:I}", "passed", !test->fault,
			 "reason", text_or_null(test->fault), "event", text_to_json(test->event),
			 "engine", test->engine, "kept", (json_int_t)test->kept, "dropped",
			 (json_int_t)test->dropped, "leaked", (json_int_t)test->leaked, "missed",
			 (json_int_t)test->missed);
}

static int run_self_tests(const struct self_test *wanted, bool json, const char *kernel)
{
	static const char *const options[] = { "in", "under" };
	json_auto_t *report = json_pack("{s:s, s:o, s:b}", "perfgate", PERFGATE_VERSION, "kernel",
					text_to_json(kernel), "passed", false);
	bool wrong = false, unrecorded = false;

	if (!json)
		printf("perfgate " PERFGATE_VERSION " on Linux %s\n\n", kernel);
	fflush(stdout);
	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		struct self_test test __cleanup(self_test_free) = *wanted;
		bool recorded;

		test.option = options[i];
		recorded = !self_test_run(&test);
		unrecorded |= !recorded;
		wrong |= !!test.fault;
		json_object_set_new(report, test.option,
				    recorded ? self_test_json(&test) : json_null());
		if (recorded && !json)
			print_self_test(&test);
	}
	json_object_set_new(report, "passed", json_boolean(!wrong && !unrecorded));
	if (json)
		print_versioned_json(report);
	else if (wrong)
		puts("\nThe self-test failed. Try -e cpu-clock or another --engine, and report this to perfgate's maintainers.");
	else if (!unrecorded)
		puts("\nThe self-test passed.");
	if (wrong)
		return EXIT_GATE_IS_WRONG;
	return unrecorded ? EXIT_FAILED : 0;
}

static int set_event(const struct cli_option *option, const char *value)
{
	struct self_test *test = option->target;

	test->wanted_event = value;
	return 0;
}

static int set_engine(const struct cli_option *option, const char *value)
{
	struct self_test *test = option->target;

	test->wanted_engine = engine_find(value);
	return test->wanted_engine ? 0 : -1;
}

static const struct cli_option self_test_flag = {
	.name = "self-test",
	.help = "gate a built-in workload, and count the samples that leak or are missed",
	.set = option_set_flag,
};

static const struct cli_option self_test_options[] = {
	{ .name = "event",
	  .letter = 'e',
	  .value = "EVENT",
	  .help = "the self-test's event (default: record's)",
	  .set = set_event },
	{ .name = "engine",
	  .value = "ENGINE",
	  .help = "the self-test's engine (default: record's)",
	  .set = set_engine },
};

int doctor_main(const struct subcommand *subcommand, char *const *argv)
{
	struct parser parser __cleanup(parser_free) = { .subcommand = subcommand };
	struct diagnosis diagnosis __cleanup(diagnosis_free) = {};
	bool json = false, self_test = false;
	struct utsname system = {};
	struct self_test wanted = {};
	int parsed;

	json_option_add(&parser, &json);
	parser_add(&parser, &self_test_flag, 1, &self_test);
	parser_add(&parser, self_test_options, ARRAY_SIZE(self_test_options), &wanted);
	parsed = parser_run(&parser, argv);
	if (!parsed && !self_test && (wanted.wanted_event || wanted.wanted_engine))
		parsed = fail("-e and --engine apply only to the self-test\n  add --self-test");
	if (parsed)
		return parser_exit_status(parsed);
	uname(&system);
	if (self_test)
		return run_self_tests(&wanted, json, system.release);
	doctor_examine(&diagnosis);
	if (json)
		print_json(&diagnosis, system.release);
	else
		print_text(&diagnosis, system.release);
	return 0;
}
