// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "cli/parser.h"
#include "util/diag.h"
#include "util/text.h"

static const struct subcommand subcommands[] = {
	{ "record", "[OPTIONS] [-- COMMAND...]", "run perf record behind a gate", record_main },
	{ "attach", "[OPTIONS] PROFILER-PID", "gate a running profiler", attach_main },
	{ "on", "[NAME]", "turn a gate's switch on", on_off_reset_main },
	{ "off", "[NAME]", "turn it off; no later sample is written", on_off_reset_main },
	{ "status", "[--json] [NAME]", "show a gate's state and counts", status_main },
	{ "reset", "[NAME]", "zero the counts that status shows", on_off_reset_main },
	{ "list", "[--json]", "show the live gates", list_main },
	{ "doctor", "[--self-test] [OPTIONS]", "show what works here, and how to get the rest",
	  doctor_main },
	{ "windows", "[-i FILE] [OPTIONS]", "show how long a recording's windows lasted",
	  windows_main },
	{ "fold", "[-i FILE] [OPTIONS]", "print stacks for flame graph tools", fold_main },
	{ "diff", "[FILE | BEFORE AFTER]", "compare slow and typical calls, or two runs",
	  diff_main },
	{ "report", "[-i FILE] [OPTIONS]", "write a page with flame graphs", report_main },
};

static void print_help(FILE *out)
{
	fputs("Usage: perfgate SUBCOMMAND [ARGUMENTS]\n\n"
	      "Make perf keep only the samples under a function or a system call, or while a\n"
	      "switch is on:\n\n"
	      "  perfgate record --under FUNC -g -- ./app && perfgate report\n\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++)
		fprintf(out, "  %-7s %-26s %s\n", subcommands[i].name, subcommands[i].arguments,
			subcommands[i].purpose);
	fputs("  --help, --version\n\n"
	      "NAME may be left out when one gate is live. See also 'perfgate record --help'.\n",
	      out);
}

static int dispatch(char *const *argv)
{
	struct suggestion suggestion = { .typed = argv[0] };
	char *hint __free = NULL;

	if (!argv[0]) {
		print_help(stderr);
		return EXIT_FAILED;
	}
	if (asks_for_help(argv[0]) || !strcmp(argv[0], "help")) {
		print_help(stdout);
		return 0;
	}
	if (!strcmp(argv[0], "--version")) {
		puts("perfgate " PERFGATE_VERSION);
		return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++) {
		if (!strcmp(argv[0], subcommands[i].name))
			return subcommands[i].main(&subcommands[i], argv + 1);
		suggestion_offer(&suggestion, subcommands[i].name);
	}
	hint = suggestion_hint(&suggestion, "", "see 'perfgate --help'");
	diag_note("unknown %s '%s'\n  %s", *argv[0] == '-' ? "option" : "subcommand", argv[0],
		  hint);
	return EXIT_FAILED;
}

/*
 * If stdin, stdout or stderr is closed, the next file that we open would take its number.
 * Put /dev/null there, close-on-exec, so that the recorded command still finds it closed.
 */
static void fill_standard_fds(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	while (fd >= 0 && fd <= STDERR_FILENO);
	close_fd(&fd);
}

int main(int argc, char **argv)
{
	int status;

	fill_standard_fds();
	status = dispatch(argv + (argc > 0));
	if (!fflush(stdout) && !ferror(stdout))
		return status;
	diag_note("cannot write to stdout: %s", strerror(errno));
	return EXIT_FAILED;
}
