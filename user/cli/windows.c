// SPDX-License-Identifier: GPL-2.0-only
/* The command line of perfgate windows. */
#include "cli/print.h"
#include "cli/view_options.h"
#include "util/diag.h"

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
	view_options_add_top(&parser, &options);
	json_option_add(&parser, &view.json);
	parsed = parser_run(&parser, argv);
	if (parsed)
		return parser_exit_status(parsed);
	return view_open(&view, &options) || view_windows(&view) ? EXIT_FAILED : 0;
}
