// SPDX-License-Identifier: GPL-2.0-only
/* The command lines of perfgate windows, fold and report. */
#include <limits.h>
#include <signal.h>
#include <sys/param.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "perfdata/output.h"
#include "util/diag.h"
#include "util/text.h"
#include "viewer/view.h"

enum {
	WINDOWS = 1,
	FOLD = 2,
	REPORT = 4
};

static const struct viewer {
	const char *name;
	int bit;
	/* How many windows it shows unless told. */
	long top;
	int (*run)(const struct view *view);
} viewers[] = {
	{ "windows", WINDOWS, 10, view_windows },
	{ "fold", FOLD, LONG_MAX, view_fold },
	{ "report", REPORT, 100000, view_report },
};

enum {
	INPUT,
	OUTPUT,
	WINDOW,
	TOP,
	JSON,
	BLOCKED,
	EVENT,
	NR_OPTIONS
};

static const struct viewer_option {
	const char *name;
	/* NULL if it has no short form, or takes no value. */
	const char *letter, *value;
	int viewers;
	const char *purpose;
} table[NR_OPTIONS] = {
	[INPUT] = { "input", "-i", "FILE", WINDOWS | FOLD | REPORT,
		    "the recording (default: perf.data)" },
	[OUTPUT] = { "output", "-o", "FILE", REPORT,
		     "the page, or - for stdout (default: the recording's name and .html)" },
	[WINDOW] = { "window", NULL, "N", WINDOWS | FOLD, "only window N; 1 is the slowest" },
	[TOP] = { "top", NULL, "N|all", WINDOWS | FOLD | REPORT, "only the N slowest windows" },
	[JSON] = { "json", NULL, NULL, WINDOWS, "print JSON" },
	[BLOCKED] = { "blocked", NULL, NULL, FOLD,
		      "where threads were off the CPU, weighted by nanoseconds" },
	[EVENT] = { "event", "-e", "NAME", FOLD, "the sampled event (default: the first)" },
};

struct command_line {
	const struct viewer *viewer;
	/* As typed; "" for an option that takes no value. */
	const char *values[NR_OPTIONS];
};

static void print_help(const struct viewer *viewer)
{
	printf("Usage: perfgate %s [OPTIONS]%s\n\n", viewer->name,
	       viewer->bit == WINDOWS ? "" : " [-- PERF SCRIPT OPTIONS]");
	for (const struct viewer_option *option = table; option < table + NR_OPTIONS; option++) {
		char *form __free = xformat("--%s %s", option->name, option->value ?: "");

		if (!(option->viewers & viewer->bit))
			continue;
		printf("  %-2s %-14s %s", option->letter ?: "", form, option->purpose);
		if (option == &table[TOP] && viewer->top != LONG_MAX)
			printf(" (default: %ld)", viewer->top);
		putchar('\n');
	}
	puts("\nIt reads what 'perfgate record --slower-than TIME' or --windows wrote.");
}

/* Returns the number of words taken, or -1. */
static int take_value(struct command_line *line, int index, const char *joined, const char *next)
{
	const struct viewer_option *option = &table[index];
	const char *value = joined ?: next;

	if (!option->value && joined)
		return fail("--%s takes no value\n  see 'perfgate %s --help'", option->name,
			    line->viewer->name);
	if (option->value && (!value || !*value || (!joined && text_after(value, "--"))))
		return fail("--%s needs a value\n  write --%s %s", option->name, option->name,
			    option->value);
	if (option->value && line->values[index])
		return fail("--%s is given twice\n  give it once", option->name);
	line->values[index] = option->value ? value : "";
	return option->value && !joined ? 2 : 1;
}

static int take_option(struct command_line *line, char *const *argv)
{
	char *name __free = options_name(argv[0]), *hint __free = NULL;
	char *help __free = xformat("see 'perfgate %s --help'", line->viewer->name);
	struct suggestion suggestion = { .typed = name };
	const char *equals = strchr(argv[0], '=');

	if (argv[0][0] != '-')
		return fail("unexpected argument '%s'\n  name the recording with -i; %s", argv[0],
			    help);
	for (int i = 0; i < NR_OPTIONS; i++) {
		const char *rest = table[i].letter ? text_after(argv[0], table[i].letter) : NULL;

		if (!(table[i].viewers & line->viewer->bit))
			continue;
		if (text_after(argv[0], "--") && !strcmp(name, table[i].name))
			return take_value(line, i, equals ? equals + 1 : NULL, argv[1]);
		if (rest && strcmp(name, table[i].name) != 0)
			return take_value(line, i, *rest ? rest : NULL, argv[1]);
		suggestion_offer(&suggestion, table[i].name);
	}
	hint = suggestion_hint(&suggestion, "--", help);
	return fail("unknown option '%s'\n  %s", argv[0], hint);
}

/* Returns 0, 1 if it has printed the help, or -1. */
static int parse(struct command_line *line, struct view *view, char *const *argv)
{
	const char *const *values = line->values;

	for (int taken; *argv; argv += taken) {
		if (!strcmp(*argv, "--") && line->viewer->bit != WINDOWS) {
			argv++;
			break;
		}
		if (asks_for_help(*argv)) {
			print_help(line->viewer);
			return 1;
		}
		taken = take_option(line, argv);
		if (taken < 0)
			return -1;
	}
	if (values[WINDOW] && values[TOP])
		return fail("--window and --top both choose the windows\n  give one of them");
	if (values[BLOCKED] && values[EVENT])
		return fail("--blocked and --event both choose the stacks\n  give one of them");
	view->script_options = argv;
	view->json = values[JSON];
	view->blocked = values[BLOCKED];
	view->event = values[EVENT];
	return 0;
}

static int choose_recording(const struct command_line *line, struct view *view)
{
	char *path = xstrdup(line->values[INPUT] ?: "perf.data");

	view->recording = path;
	/* A shell completes a directory with a slash, and the windows file is beside it. */
	for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
		path[--length] = '\0';
	if (!strcmp(path, "-"))
		return fail(
			"a recording with windows cannot come from stdin\n  name it with -i FILE");
	return windows_file_load(&view->file, path);
}

static int choose_windows(const struct command_line *line, struct view *view)
{
	const char *window = line->values[WINDOW], *top = line->values[TOP];
	size_t count = view->file.windows.count;
	long number = line->viewer->top;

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

static int choose_output(const struct command_line *line, struct view *view)
{
	const char *typed = line->values[OUTPUT];
	char *windows __free = xformat("%s.windows", view->recording), *member __free = NULL;

	view->output = typed ? xstrdup(typed) : xformat("%s.html", view->recording);
	if (!strcmp(view->output, "-"))
		return 0;
	member = xformat("%s/%s", view->recording, basename(view->output));
	if (is_perf_recording(view->output) || output_same_file(windows, view->output) ||
	    (text_after(basename(member), "data") && output_same_file(member, view->output)))
		return fail("the page would replace '%s', which is part of a recording\n"
			    "  -i names the recording, and -o the page",
			    view->output);
	return output_check_writable(view->output, false);
}

static void view_free(struct view *view)
{
	windows_file_free(&view->file);
	free(view->recording);
	free(view->output);
}

int viewer_main(char *const *argv)
{
	struct command_line line = { .viewer = viewers };
	struct view view __cleanup(view_free) = {};
	int parsed;

	while (strcmp(line.viewer->name, argv[0]) != 0)
		line.viewer++;
	parsed = parse(&line, &view, argv + 1);
	if (parsed)
		return parsed < 0 ? EXIT_FAILED : 0;
	/* If our parent ignored it, perf's exit status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	if (choose_recording(&line, &view) || choose_windows(&line, &view) ||
	    (line.viewer->bit == REPORT && choose_output(&line, &view)))
		return EXIT_FAILED;
	return line.viewer->run(&view) ? EXIT_FAILED : 0;
}
