// SPDX-License-Identifier: GPL-2.0-only
/* The command line of perfgate fold. */
#include <limits.h>

#include "cli/view_options.h"
#include "util/diag.h"

static const struct cli_option blocked_option = {
	.name = "blocked",
	.help = "where threads were off the CPU, weighted by nanoseconds",
	.set = option_set_flag,
};

static int fold(struct view *view, const struct view_options *options)
{
	if (view->blocked && view->event)
		return fail("--blocked and --event both choose the stacks\n  give one of them");
	return view_open(view, options) ?: view_fold(view);
}

int fold_main(const struct subcommand *subcommand, char *const *argv)
{
	struct parser parser __cleanup(parser_free) = {
		.subcommand = subcommand,
		.usage = VIEW_SCRIPT_USAGE,
		.double_dash = DOUBLE_DASH_ENDS_OPTIONS,
	};
	struct view view __cleanup(view_free) = {};
	struct view_options options = { .default_top = LONG_MAX, .takes_plain = true };
	int parsed;

	view_options_begin(&parser, &options);
	view_options_add_window(&parser, &options);
	view_options_add_choices(&parser, &options);
	parser_add(&parser, &blocked_option, 1, &view.blocked);
	view_options_add_event(&parser, &view);
	parsed = parser_run(&parser, argv);
	if (parsed)
		return parser_exit_status(parsed);
	view.script_options = parser.rest;
	return fold(&view, &options) ? EXIT_FAILED : 0;
}
