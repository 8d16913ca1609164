// SPDX-License-Identifier: GPL-2.0-only
/* The subcommands that act on a live gate from outside. */
#include "cli/commands.h"
#include "cli/report.h"
#include "gating/name.h"
#include "util/diag.h"
#include "util/text.h"

/* A member of a gate's answer as text for a terminal, to be freed. */
static char *shown(const json_t *value)
{
	char *text;

	if (json_is_integer(value))
		return xformat("%" JSON_INTEGER_FORMAT, json_integer_value(value));
	text = xstrdup(json_string_value(value) ?: "?");
	text_mask_controls(text, "");
	return text;
}

static void print_line(const char *group, const char *key, const json_t *value)
{
	char *text __free = shown(value);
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

/* The name of the one live gate, to be freed; or NULL. */
static char *only_gate(const char *subcommand)
{
	struct strings names __cleanup(strings_free) = {};

	gate_name_list(&names);
	if (names.count == 1)
		return xstrdup(names.items[0]);
	if (names.count)
		diag_note(
			"%zu gates are live\n  name one, as in 'perfgate %s %s'; 'perfgate list' shows them",
			names.count, subcommand, names.items[0]);
	else
		diag_note(
			"no gate of yours is live\n  start one with 'perfgate record', or use sudo to reach root's");
	return NULL;
}

int request_main(char *const *argv)
{
	bool prints = !strcmp(argv[0], "status"), json = false;
	json_auto_t *status = NULL;
	const char *typed = NULL;
	char *name __free = NULL;

	if (report_parse(argv, prints ? &json : NULL, &typed))
		return EXIT_FAILED;
	name = typed ? xstrdup(typed) : only_gate(argv[0]);
	if (!name || gate_name_check(name))
		return EXIT_FAILED;
	status = gate_name_request(name, argv[0]);
	if (!status)
		return EXIT_FAILED;
	if (json)
		report_print_json(status);
	else if (prints)
		print_status(status);
	return 0;
}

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
		char *text __free = status ? shown(json_object_get(status, columns[i].key)) : NULL;

		printf("%-*s%c", columns[i].width, text ?: columns[i].title,
		       columns[i].width ? ' ' : '\n');
	}
}

int list_main(char *const *argv)
{
	struct strings names __cleanup(strings_free) = {};
	json_t *gates = json_array();
	json_auto_t *report = json_pack("{s:o}", "gates", gates);
	bool json = false;

	if (report_parse(argv, &json, NULL))
		return EXIT_FAILED;
	gate_name_list(&names);
	for (size_t i = 0; i < names.count; i++) {
		json_t *status = gate_name_request(names.items[i], "status");

		if (status)
			json_array_append_new(gates, status);
	}
	if (json) {
		report_print_json(report);
		return 0;
	}
	for (size_t i = 0; i < json_array_size(gates); i++) {
		if (!i)
			print_row(NULL);
		print_row(json_array_get(gates, i));
	}
	return 0;
}
