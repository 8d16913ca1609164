// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "cli/commands.h"
#include "util/diag.h"
#include "util/text.h"

static const struct subcommand {
	const char *name;
	const char *arguments;
	const char *purpose;
	int (*main)(char *const *argv);
} subcommands[] = {
	{ "record", "[OPTIONS] [-- COMMAND...]", "run perf record behind a gate", record_main },
	{ "attach", "[OPTIONS] PROFILER-PID", "gate a running profiler", attach_main },
	{ "on", "[NAME]", "turn a gate's switch on", request_main },
	{ "off", "[NAME]", "turn it off; no later sample is written", request_main },
	{ "status", "[--json] [NAME]", "show a gate's state and counts", request_main },
	{ "reset", "[NAME]", "zero the counts that status shows", request_main },
	{ "list", "[--json]", "show the live gates", list_main },
	{ "doctor", "[--json]", "show what works here, and how to get the rest", doctor_main },
	{ "windows", "[-i FILE] [OPTIONS]", "show how long a recording's windows lasted",
	  viewer_main },
	{ "fold", "[-i FILE] [OPTIONS]", "print their stacks for flame graph tools", viewer_main },
	{ "report", "[-i FILE] [OPTIONS]", "write a page to explore them in", viewer_main },
};

static void print_help(FILE *out)
{
	fputs("Usage: perfgate SUBCOMMAND [ARGUMENTS]\n\n"
	      "Make perf keep only the samples inside a function or a system call, or while a\n"
	      "switch is on:\n\n"
	      "  perfgate record --in FUNC -g -- ./app && perf report\n\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++)
		fprintf(out, "  %-7s %-26s %s\n", subcommands[i].name, subcommands[i].arguments,
			subcommands[i].purpose);
	fputs("  --help, --version\n\n"
	      "NAME may be left out when one gate is live. See also 'perfgate record --help'.\n",
	      out);
}

static int run_subcommand(const struct subcommand *subcommand, char *const *argv)
{
	if (subcommand->main == record_main || subcommand->main == attach_main ||
	    subcommand->main == viewer_main || !asks_for_help(argv[1]))
		return subcommand->main(argv);
	printf("Usage: perfgate %s %s\n  %s\n", subcommand->name, subcommand->arguments,
	       subcommand->purpose);
	return 0;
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
			return run_subcommand(&subcommands[i], argv);
		suggestion_offer(&suggestion, subcommands[i].name);
	}
	hint = suggestion_hint(&suggestion, "", "see 'perfgate --help'");
	diag_note("unknown %s '%s'\n  %s", *argv[0] == '-' ? "option" : "subcommand", argv[0],
		  hint);
	return EXIT_FAILED;
}

/* Keep our descriptors off any of the first three that is closed. The command gets it closed. */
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
