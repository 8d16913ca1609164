// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <signal.h>
#include <string.h>

#include "cli/view_options.h"
#include "util/diag.h"
#include "viewer/by_label.h"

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

static int take_recording(const struct parser *parser, const char *word)
{
	struct view_options *options = parser->context;

	if (options->input && options->input != options->operand)
		return fail("'%s' and --input both name a recording\n"
			    "  to compare two, write BEFORE AFTER without -i",
			    word);
	if (options->before)
		return fail("'%s' is a third recording\n  name one, or two to compare", word);
	if (!*word)
		return fail("a recording's name is empty\n  name one, or two to compare");
	options->before = options->input;
	options->input = word;
	options->operand = word;
	return 0;
}

void view_options_add_operands(struct parser *parser, struct view_options *options)
{
	parser->context = options;
	parser->take_operand = take_recording;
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

void view_options_add_event(struct parser *parser, struct view *view)
{
	static const struct cli_option event = {
		.name = "event",
		.letter = 'e',
		.value = "NAME",
		.help = "the sampled event (default: the first)",
		.set = view_option_set,
	};

	parser_add(parser, &event, 1, (void *)&view->event);
}

static int set_duration(const struct cli_option *option, const char *value)
{
	uint64_t *ns = option->target;
	const char *problem;

	if (*ns)
		return fail("--%s is given twice\n  give it once", option->name);
	problem = text_to_duration(value, ns);
	if (problem)
		return fail("--%s '%s' %s\n  write --%s 5ms", option->name, value, problem,
			    option->name);
	return 0;
}

static void add_durations(struct parser *parser, struct view_options *options)
{
	static const struct cli_option slower = {
		.name = "slower-than",
		.value = "TIME",
		.help = "only the windows that lasted TIME or more",
		.set = set_duration,
	};
	static const struct cli_option faster = {
		.name = "faster-than",
		.value = "TIME",
		.help = "only the windows that lasted less than TIME",
		.set = set_duration,
	};

	parser_add(parser, &slower, 1, &options->slower_than_ns);
	parser_add(parser, &faster, 1, &options->faster_than_ns);
}

void view_options_add_choices(struct parser *parser, struct view_options *options)
{
	static const struct cli_option label = {
		.name = "label",
		.value = "GLOB",
		.help = "only the windows whose whole label matches",
		.set = view_option_set,
	};
	static const struct cli_option typical = {
		.name = "typical",
		.help = "the typical windows, in place of the slow ones",
		.set = option_set_flag,
	};
	struct cli_option top = {
		.name = "top",
		.value = "N|all",
		.help = options->for_diff ? "only the first N functions"
					  : "only the N slowest windows",
		.set = view_option_set,
	};
	char *with_default __free = xformat("%s (default: %ld)", top.help, options->default_top);

	if (options->default_top != LONG_MAX)
		top.help = with_default;
	parser_add(parser, &top, 1, (void *)&options->top);
	parser_add(parser, &label, 1, (void *)&options->label);
	add_durations(parser, options);
	parser_add(parser, &typical, 1, &options->typical);
}

/* The name of an option that narrows the choice of windows, other than --window; or NULL. */
static const char *narrowing_option(const struct view_options *options)
{
	if (options->top && !options->for_diff)
		return "top";
	if (options->slower_than_ns || options->faster_than_ns)
		return options->slower_than_ns ? "slower-than" : "faster-than";
	if (options->label)
		return "label";
	return options->typical ? "typical" : NULL;
}

static int choose_recording(const struct view_options *options, const char *typed,
			    struct view *view)
{
	char *path = xstrdup(typed);

	view->recording = path;
	/* A shell completes a directory with a slash, and the windows file is beside it. */
	for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
		path[--length] = '\0';
	if (!strcmp(path, "-"))
		return fail("the recording cannot come from stdin\n  name it with -i FILE");
	if (windows_file_find_rewritten(&view->file, path))
		return 0;
	view->plain = options->takes_plain && is_plain_recording(path);
	if (!view->plain)
		return windows_file_load(&view->file, path);
	if (options->window || narrowing_option(options))
		return fail(
			"--%s chooses among windows, but '%s' was recorded without them\n"
			"  leave it out to see every sample, or record with --slower-than TIME or --windows",
			options->window ? "window" : narrowing_option(options), path);
	return 0;
}

static void choose(struct view *view, size_t index)
{
	struct kept_window *windows = view->file.windows.items, chosen = windows[index];

	windows[index] = windows[view->count];
	windows[view->count++] = chosen;
}

static bool is_in_range(const struct view *view, const struct kept_window *window)
{
	return kept_window_ns(window) >= view->slower_than_ns &&
	       (!view->faster_than_ns || kept_window_ns(window) < view->faster_than_ns);
}

typedef bool (*window_test)(const struct view *view, const struct kept_window *window);

static bool is_wanted(const struct view *view, const struct kept_window *window)
{
	return window->typical == view->typical && is_in_range(view, window);
}

static bool is_baseline(const struct view *view, const struct kept_window *window)
{
	return view->file.slower_than_ns ? window->typical : !is_in_range(view, window);
}

/* Add up to @most windows of one kind to those shown. Returns how many. */
static size_t choose_kind(struct view *view, window_test is_of_kind, size_t most)
{
	size_t first = view->count;

	for (size_t i = first; i < view->file.windows.count; i++) {
		const struct kept_window *window = view_window(view, i);

		if (!is_of_kind(view, window) ||
		    (view->label && !label_matches(window, view->label)))
			continue;
		view->matching++;
		if (view->count - first < most)
			choose(view, i);
	}
	return view->count - first;
}

static int choose_by_number(const char *typed, struct view *view)
{
	size_t count = view->file.windows.count;
	long number;

	if (!text_to_number(typed, (long)count, &number) || !number)
		return fail("there is no window '%s': '%s' has %zu\n"
			    "  they are numbered from 1, the slowest; see 'perfgate windows'",
			    typed, view->recording, count);
	choose(view, number - 1);
	view->matching = 1;
	view->typical = view_window(view, 0)->typical;
	return 0;
}

static int choose_windows(const struct view_options *options, struct view *view)
{
	const struct windows_file *file = &view->file;
	const char *top = options->top;
	long number = options->default_top;

	if (top && !strcmp(top, "all"))
		number = LONG_MAX;
	else if (top && (!text_to_number(top, LONG_MAX, &number) || !number))
		return fail("--top '%s' is not a count\n  write --top 50 or --top all", top);
	if (options->typical && !file->typical_one_in)
		return fail("'%s' has no typical windows\n"
			    "  record with --slower-than TIME --typical N",
			    view->recording);
	if ((options->label || view->by_label) && file->windows.count && !file->labelled)
		return fail("the windows of '%s' have no labels\n"
			    "  record with --label VALUE after --in or --from",
			    view->recording);
	view->typical = options->typical;
	view->label = options->label;
	view->top_rows = number;
	view->slower_than_ns = options->slower_than_ns;
	view->faster_than_ns = options->faster_than_ns;
	choose_kind(view, is_wanted,
		    view->by_label || options->for_diff ? SIZE_MAX : (size_t)number);
	/* --top would pick the slowest of them, which are not typical. */
	if (options->with_typical && !options->before && !view->typical &&
	    (file->slower_than_ns || options->for_diff))
		view->typical_count = choose_kind(view, is_baseline, SIZE_MAX);
	return 0;
}

static int open_one(struct view *view, const struct view_options *options, const char *typed)
{
	if (choose_recording(options, typed, view))
		return -1;
	return options->window ? choose_by_number(options->window, view)
			       : choose_windows(options, view);
}

int view_open(struct view *view, const struct view_options *options)
{
	const char *other = view->by_label ? "by" : narrowing_option(options);

	if (options->window && other)
		return fail("--window and --%s both choose the windows\n  give one of them", other);
	if (options->faster_than_ns && options->faster_than_ns <= options->slower_than_ns)
		return fail("no window can be both slower and faster than that\n"
			    "  give --faster-than a longer time than --slower-than");
	/* If we inherited SIGCHLD as ignored, perf's exit status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	if (options->before) {
		view->before = memcpy(xzalloc(sizeof(*view)), view, sizeof(*view));
		view->before->before = NULL;
		if (open_one(view->before, options, options->before))
			return -1;
	}
	return open_one(view, options, options->input ?: "perf.data");
}

static void free_one(struct view *view)
{
	windows_file_free(&view->file);
	free(view->recording);
	free(view->output);
}

void view_free(struct view *view)
{
	if (view->before)
		free_one(view->before);
	free(view->before);
	free_one(view);
}
