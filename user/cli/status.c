// SPDX-License-Identifier: GPL-2.0-only
/* perfgate status: a live gate's state and counts. */
#include "cli/live_gate.h"
#include "cli/print.h"
#include "util/diag.h"

static void print_line(const char *group, const char *key, const json_t *value)
{
	char *text __free = printable_value(value);
	char *label __free = xformat("%s%s%s", group ?: "", group ? " " : "", key);

	text_mask_controls(label, "");
	printf("%s: %s\n", label, text);
}

static void print_status(json_t *status)
{
	const char *key, *inner_key;
	json_t *value, *inner;

	json_object_foreach(status, key, value) {
		if (!json_is_object(value))
			print_line(NULL, key, value);
		json_object_foreach(value, inner_key, inner)
			print_line(key, inner_key, inner);
	}
}

int status_main(const struct subcommand *subcommand, char *const *argv)
{
	const char *name = NULL;
	struct parser parser __cleanup(parser_free) = {
		.subcommand = subcommand,
		.take_operand = live_gate_take_name,
		.context = (void *)&name,
	};
	json_auto_t *status = NULL;
	bool json = false;
	int parsed;

	json_option_add(&parser, &json);
	parsed = parser_run(&parser, argv);
	if (parsed)
		return parser_exit_status(parsed);
	status = live_gate_request(name, "status");
	if (!status)
		return EXIT_FAILED;
	if (json)
		print_versioned_json(status);
	else
		print_status(status);
	return 0;
}
