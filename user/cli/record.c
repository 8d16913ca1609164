// SPDX-License-Identifier: GPL-2.0-only
/* The command line of perfgate record. */
#include "cli/commands.h"
#include "cli/options.h"
#include "record/record.h"
#include "util/signals.h"
#include "util/diag.h"

static void print_help(void)
{
	puts("Usage: perfgate record [GATE OPTIONS] [PERF RECORD OPTIONS] [-- COMMAND...]\n");
	options_print_help();
	puts("\nOther options go to perf record: -g, -F, -e, -o, -p, -t, -a, -C, -G and the rest.\n"
	     "The exit status is the command's; 125 if perfgate fails, 126 or 127 if the command\n"
	     "cannot be run or found.");
}

/* Returns the number of words taken, or -1. */
static int take_option(struct record_config *config, char *const *argv)
{
	char *name __free = options_name(argv[0]);
	struct suggestion suggestion = { .typed = name };
	int taken = options_take(&config->gate, argv, &suggestion);

	if (taken)
		return taken;
	if (!config->perf.perf && perf_args_init(&config->perf))
		return -1;
	return perf_args_take(&config->perf, argv, &suggestion);
}

/* Returns 0, 1 if it has printed the help, or -1. */
static int parse(struct record_config *config, char *const *argv)
{
	while (*argv && argv[0][0] == '-' && argv[0][1]) {
		int taken;

		if (!strcmp(*argv, "--")) {
			argv++;
			break;
		}
		if (asks_for_help(*argv)) {
			print_help();
			return 1;
		}
		taken = take_option(config, argv);
		if (taken < 0)
			return -1;
		argv += taken;
	}
	config->command = *argv ? argv : NULL;
	/* "-p $(pidof server)" with two servers. */
	if (config->command && (config->perf.pids.count || config->perf.tids.count) &&
	    strcmp(argv[-1], "--") != 0 && !argv[0][strspn(argv[0], "0123456789")])
		return fail("'%s' looks like a second id, not a command\n"
			    "  join the ids with commas, or quote them: -p \"$(pidof NAME)\"",
			    argv[0]);
	if (options_check(&config->gate))
		return -1;
	config->gate.triggers.app_may_map = config->gate.scope_all && config->command &&
					    !config->gate.windows && !config->perf.pids.count &&
					    !config->perf.tids.count;
	config->perf.sifted = config->gate.windows;
	return config->perf.perf ? 0 : perf_args_init(&config->perf);
}

int record_main(char *const *argv)
{
	struct record_config config = {};
	int parsed = parse(&config, argv + 1);
	int wait_status = parsed ? 0 : record_run(&config);

	options_free(&config.gate);
	perf_args_free(&config.perf);
	return parsed < 0 ? EXIT_FAILED : signals_mimic(wait_status);
}
