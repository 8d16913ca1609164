// SPDX-License-Identifier: GPL-2.0-only
#include "cli/print.h"

#define JSON_FORMAT_VERSION 1

void json_option_add(struct parser *parser, bool *json)
{
	static const struct cli_option option = { .name = "json",
						  .help = "print JSON",
						  .set = option_set_flag };

	parser_add(parser, &option, 1, json);
}

void print_versioned_json(json_t *members)
{
	json_auto_t *object = json_pack("{s:i}", "version", JSON_FORMAT_VERSION);

	json_object_update_missing(object, members);
	json_dumpf(object, stdout, JSON_INDENT(2));
	putchar('\n');
}

char *printable_value(const json_t *value)
{
	char *text;

	if (json_is_integer(value))
		return xformat("%" JSON_INTEGER_FORMAT, json_integer_value(value));
	text = xstrdup(json_string_value(value) ?: "?");
	text_mask_controls(text, "");
	return text;
}
