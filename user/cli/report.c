// SPDX-License-Identifier: GPL-2.0-only
/* The command line of perfgate report. */
#include <string.h>

#include "cli/view_options.h"
#include "perfdata/output.h"
#include "util/diag.h"

static const struct cli_option output_option = {
	.name = "output",
	.letter = 'o',
	.value = "FILE",
	.help = "the page, or - for stdout (default: the recording's name and .html)",
	.set = view_option_set,
};

static bool is_part_of(const char *path, const char *recording)
{
	char *windows __free = xformat("%s.windows", recording);
	char *member __free = xformat("%s/%s", recording, basename(path));

	return output_same_file(windows, path) ||
	       (text_after(basename(member), "data") && output_same_file(member, path));
}

static int choose_output(struct view *view, const char *typed)
{
	view->output = typed ? xstrdup(typed) : xformat("%s.html", view->recording);
	if (!strcmp(view->output, "-"))
		return 0;
	if (is_perf_recording(view->output) || is_part_of(view->output, view->recording) ||
	    (view->before && is_part_of(view->output, view->before->recording)))
		return fail("the page would replace '%s', which is part of a recording\n"
			    "  -i names the recording, and -o the page",
			    view->output);
	return output_check_writable(view->output, false);
}

int report_main(const struct subcommand *subcommand, char *const *argv)
{
	struct parser parser __cleanup(parser_free) = {
		.subcommand = subcommand,
		.usage = "[OPTIONS] [FILE | BEFORE AFTER] [-- PERF SCRIPT OPTIONS]",
		.double_dash = DOUBLE_DASH_ENDS_OPTIONS,
	};
	struct view view __cleanup(view_free) = {};
	struct view_options options = {
		.default_top = 100000,
		.takes_plain = true,
		.with_typical = true,
	};
	const char *output = NULL;
	int parsed;

	view_options_begin(&parser, &options);
	view_options_add_operands(&parser, &options);
	parser_add(&parser, &output_option, 1, (void *)&output);
	view_options_add_choices(&parser, &options);
	parsed = parser_run(&parser, argv);
	if (parsed)
		return parser_exit_status(parsed);
	view.script_options = parser.rest;
	if (view_open(&view, &options) || choose_output(&view, output))
		return EXIT_FAILED;
	return view_report(&view) ? EXIT_FAILED : 0;
}
