// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>

#include "cli/view_options.h"
#include "util/diag.h"

int view_option_set(const struct cli_option *option, const char *value)
{
	const char **stored = option->target;

	if (!*value)
		return option_lacks_value(option);
	if (*stored)
		return fail("--%s is given twice\n  give it once", option->name);
	*stored = value;
	return 0;
}

static int refuse_operand(const struct parser *parser, const char *word)
{
	return fail(
		"unexpected argument '%s'\n  name the recording with -i; see 'perfgate %s --help'",
		word, parser->subcommand->name);
}

void view_options_begin(struct parser *parser, struct view_options *options)
{
	static const struct cli_option input = {
		.name = "input",
		.letter = 'i',
		.value = "FILE",
		.help = "the recording (default: perf.data)",
		.set = view_option_set,
	};

	parser->notes =
		options->takes_plain
			? "It reads any recording, from 'perfgate record' or from 'perf record'.\n"
			  "Only one made with --slower-than TIME or --windows has windows to choose."
			: "It reads what 'perfgate record --slower-than TIME' or --windows wrote.";
	parser->take_operand = refuse_operand;
	parser_add(parser, &input, 1, (void *)&options->input);
}

void view_options_add_window(struct parser *parser, struct view_options *options)
{
	static const struct cli_option window = {
		.name = "window",
		.value = "N",
		.help = "only window N; 1 is the slowest",
		.set = view_option_set,
	};

	parser_add(parser, &window, 1, (void *)&options->window);
}

void view_options_add_top(struct parser *parser, struct view_options *options)
{
	struct cli_option top = {
		.name = "top",
		.value = "N|all",
		.help = "only the N slowest windows",
		.set = view_option_set,
	};
	char *with_default __free = xformat("%s (default: %ld)", top.help, options->default_top);

	if (options->default_top != LONG_MAX)
		top.help = with_default;
	parser_add(parser, &top, 1, (void *)&options->top);
}

static int choose_recording(const struct view_options *options, struct view *view)
{
	char *path = xstrdup(options->input ?: "perf.data");

	view->recording = path;
	/* A shell completes a directory with a slash, and the windows file is beside it. */
	for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
		path[--length] = '\0';
	if (!strcmp(path, "-"))
		return fail("the recording cannot come from stdin\n  name it with -i FILE");
	view->plain = options->takes_plain && is_plain_recording(path);
	if (!view->plain)
		return windows_file_load(&view->file, path);
	if (options->window || options->top)
		return fail(
			"--%s chooses among windows, but '%s' was recorded without them\n"
			"  leave it out to see every sample, or record with --slower-than TIME or --windows",
			options->window ? "window" : "top", path);
	return 0;
}

static int choose_windows(const struct view_options *options, struct view *view)
{
	const char *window = options->window, *top = options->top;
	size_t count = view->file.windows.count;
	long number = options->default_top;

	if (window) {
		if (!text_to_number(window, (long)count, &number) || !number)
			return fail(
				"there is no window '%s': '%s' has %zu\n"
				"  they are numbered from 1, the slowest; see 'perfgate windows'",
				window, view->recording, count);
		view->first = number - 1;
		view->count = 1;
		return 0;
	}
	if (top && !strcmp(top, "all"))
		number = LONG_MAX;
	else if (top && (!text_to_number(top, LONG_MAX, &number) || !number))
		return fail("--top '%s' is not a count\n  write --top 50 or --top all", top);
	view->count = MIN(count, (size_t)number);
	return 0;
}

int view_open(struct view *view, const struct view_options *options)
{
	if (options->window && options->top)
		return fail("--window and --top both choose the windows\n  give one of them");
	/* If we inherited SIGCHLD as ignored, perf's exit status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	return choose_recording(options, view) ?: choose_windows(options, view);
}

void view_free(struct view *view)
{
	windows_file_free(&view->file);
	free(view->recording);
	free(view->output);
}
