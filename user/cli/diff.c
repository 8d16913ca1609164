// SPDX-License-Identifier: GPL-2.0-only
/* The command line of perfgate diff. */
#include "cli/print.h"
#include "cli/view_options.h"
#include "util/diag.h"

int diff_main(const struct subcommand *subcommand, char *const *argv)
{
	struct parser parser __cleanup(parser_free) = {
		.subcommand = subcommand,
		.usage = "[OPTIONS] [FILE | BEFORE AFTER] [-- PERF SCRIPT OPTIONS]",
		.double_dash = DOUBLE_DASH_ENDS_OPTIONS,
	};
	struct view view __cleanup(view_free) = {};
	struct view_options options = {
		.default_top = 20,
		.takes_plain = true,
		.with_typical = true,
		.for_diff = true,
	};
	int parsed;

	view_options_begin(&parser, &options);
	view_options_add_operands(&parser, &options);
	view_options_add_choices(&parser, &options);
	view_options_add_event(&parser, &view);
	json_option_add(&parser, &view.json);
	parser.notes =
		"It lists functions by what they add to each call. With one recording, made with\n"
		"--slower-than TIME --typical N, it compares the slow calls with the typical ones.\n"
		"With two, it compares AFTER with BEFORE; without windows, by their totals.";
	parsed = parser_run(&parser, argv);
	if (parsed)
		return parser_exit_status(parsed);
	view.script_options = parser.rest;
	return view_open(&view, &options) || view_diff(&view) ? EXIT_FAILED : 0;
}
