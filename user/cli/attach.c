// SPDX-License-Identifier: GPL-2.0-only
/* The command line of perfgate attach. */
#include <limits.h>

#include "attach/attach.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "util/diag.h"

#define FORM "perfgate attach [GATE OPTIONS] PROFILER-PID"

static void print_help(void)
{
	puts("Usage: " FORM "\n");
	options_print_help();
	puts("\nGates the sampling events of a running perf record, perf top or other profiler, until\n"
	     "Ctrl-C or the profiler's exit. The exit status is 0, or 125 if perfgate fails.");
}

/* These two return the number of words taken, or -1. */
static int take_option(struct gate_options *options, char *const *argv)
{
	char *name __free = options_name(argv[0]);
	struct suggestion suggestion = { .typed = name };
	int taken = options_take(options, argv, &suggestion);
	char *hint __free = NULL;

	if (taken)
		return taken;
	hint = suggestion_hint(&suggestion, "--",
			       "attach takes only gate options; see 'perfgate attach --help'");
	return fail("unknown option '%s'\n  %s", argv[0], hint);
}

static int take_pid(pid_t *pid, const char *word)
{
	long number;

	if (!text_to_number(word, INT_MAX, &number) || !number)
		return fail("'%s' is not a process id\n  write " FORM, word);
	if (*pid)
		return fail(
			"%s is a second process id\n  run one perfgate attach for each profiler",
			word);
	*pid = (pid_t)number;
	return 1;
}

/* Returns 0, 1 if it has printed the help, or -1. */
static int parse(struct gate_options *options, pid_t *pid, char *const *argv)
{
	for (int taken; *argv; argv += taken) {
		if (asks_for_help(*argv)) {
			print_help();
			return 1;
		}
		if (!strcmp(*argv, "--"))
			taken = 1;
		else
			taken = **argv == '-' ? take_option(options, argv) : take_pid(pid, *argv);
		if (taken < 0)
			return -1;
	}
	if (options->windows)
		return fail(
			"attach cannot keep windows: the profiler's samples do not pass through perfgate\n"
			"  use 'perfgate record' for --slower-than and --windows");
	return *pid ? options_check(options) : fail("no profiler is named\n  write " FORM);
}

int attach_main(char *const *argv)
{
	struct gate_options options = {};
	pid_t pid = 0;
	int result = parse(&options, &pid, argv + 1) ?: attach_run(&options, pid);

	options_free(&options);
	return result < 0 ? EXIT_FAILED : 0;
}
