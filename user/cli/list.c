// SPDX-License-Identifier: GPL-2.0-only
/* perfgate list: a line for each live gate. */
#include "cli/print.h"
#include "gating/name.h"

static void print_row(const json_t *status)
{
	static const struct {
		const char *key, *title;
		int width;
	} columns[] = {
		{ "name", "NAME", 16 },	   { "pid", "PID", 8 },	      { "engine", "ENGINE", 7 },
		{ "switch", "SWITCH", 7 }, { "output", "OUTPUT", 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		char *text __free =
			status ? printable_value(json_object_get(status, columns[i].key)) : NULL;

		printf("%-*s%c", columns[i].width, text ?: columns[i].title,
		       columns[i].width ? ' ' : '\n');
	}
}

int list_main(const struct subcommand *subcommand, char *const *argv)
{
	struct parser parser __cleanup(parser_free) = { .subcommand = subcommand };
	struct strings names __cleanup(strings_free) = {};
	json_t *gates = json_array();
	json_auto_t *report = json_pack("{s:o}", "gates", gates);
	bool json = false;
	int parsed;

	json_option_add(&parser, &json);
	parsed = parser_run(&parser, argv);
	if (parsed)
		return parser_exit_status(parsed);
	gate_name_list(&names);
	for (size_t i = 0; i < names.count; i++) {
		json_t *status = gate_name_request(names.items[i], "status");

		if (status)
			json_array_append_new(gates, status);
	}
	if (json) {
		print_versioned_json(report);
		return 0;
	}
	for (size_t i = 0; i < json_array_size(gates); i++) {
		if (!i)
			print_row(NULL);
		print_row(json_array_get(gates, i));
	}
	return 0;
}
