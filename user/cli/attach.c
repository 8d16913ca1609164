// SPDX-License-Identifier: GPL-2.0-only
/* The command line of perfgate attach. */
#include <limits.h>

#include "attach/attach.h"
#include "cli/gate_options.h"
#include "util/diag.h"

#define USAGE "[GATE OPTIONS] PROFILER-PID"
#define FORM "perfgate attach " USAGE

static const char notes[] =
	"Gates the sampling events of a running perf record, perf top or other profiler, until\n"
	"Ctrl-C or the profiler's exit. The exit status is 0, or 125 if perfgate fails.";

static int take_pid(const struct parser *parser, const char *word)
{
	pid_t *pid = parser->context;
	long number;

	if (!text_to_number(word, INT_MAX, &number) || !number)
		return fail("'%s' is not a process id\n  write " FORM, word);
	if (*pid)
		return fail(
			"%s is a second process id\n  run one perfgate attach for each profiler",
			word);
	*pid = (pid_t)number;
	return 0;
}

static int check(const struct gating_options *options, pid_t pid)
{
	if (options->windows)
		return fail(
			"attach cannot keep windows: the profiler's samples do not pass through perfgate\n"
			"  use 'perfgate record' for --slower-than, --windows and --label");
	return pid ? gate_options_check(options) : fail("no profiler is named\n  write " FORM);
}

int attach_main(const struct subcommand *subcommand, char *const *argv)
{
	struct gating_options options __cleanup(gate_options_free) = {};
	pid_t pid = 0;
	struct parser parser __cleanup(parser_free) = {
		.subcommand = subcommand,
		.usage = USAGE,
		.notes = notes,
		.unknown_hint = "attach takes only gate options; see 'perfgate attach --help'",
		.double_dash = DOUBLE_DASH_IGNORED,
		.take_operand = take_pid,
		.context = &pid,
	};
	int result;

	gate_options_add(&parser, &options, false);
	result = parser_run(&parser, argv) ?: check(&options, pid);
	return parser_exit_status(result ?: attach_run(&options, pid));
}
