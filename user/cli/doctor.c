// SPDX-License-Identifier: GPL-2.0-only
/* perfgate doctor: its findings as text or as JSON. */
#include <string.h>
#include <sys/utsname.h>

#include "cli/print.h"
#include "doctor/doctor.h"
#include "util/text.h"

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

int doctor_main(const struct subcommand *subcommand, char *const *argv)
{
	struct parser parser __cleanup(parser_free) = { .subcommand = subcommand };
	struct diagnosis diagnosis __cleanup(diagnosis_free) = {};
	struct utsname system = {};
	bool json = false;
	int parsed;

	json_option_add(&parser, &json);
	parsed = parser_run(&parser, argv);
	if (parsed)
		return parser_exit_status(parsed);
	uname(&system);
	doctor_examine(&diagnosis);
	if (json)
		print_json(&diagnosis, system.release);
	else
		print_text(&diagnosis, system.release);
	return 0;
}
