// SPDX-License-Identifier: GPL-2.0-only
/* The command line of perfgate windows. */
#include <string.h>

#include "cli/print.h"
#include "cli/view_options.h"
#include "util/diag.h"

static int set_by(const struct cli_option *option, const char *value)
{
	if (strcmp(value, "label") != 0)
		return fail("windows cannot be grouped by '%s'\n  write --by label", value);
	return option_set_flag(option, NULL);
}

static const struct cli_option by_option = {
	.name = "by",
	.value = "label",
	.help = "a row for each label, with its count, total and percentiles",
	.set = set_by,
};

int windows_main(const struct subcommand *subcommand, char *const *argv)
{
	struct parser parser __cleanup(parser_free) = {
		.subcommand = subcommand,
		.usage = "[OPTIONS]",
	};
	struct view view __cleanup(view_free) = {};
	struct view_options options = { .default_top = 10 };
	int parsed;

	view_options_begin(&parser, &options);
	view_options_add_window(&parser, &options);
	view_options_add_choices(&parser, &options);
	parser_add(&parser, &by_option, 1, &view.by_label);
	json_option_add(&parser, &view.json);
	parsed = parser_run(&parser, argv);
	if (parsed)
		return parser_exit_status(parsed);
	return view_open(&view, &options) || view_windows(&view) ? EXIT_FAILED : 0;
}
