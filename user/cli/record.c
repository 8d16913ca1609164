// SPDX-License-Identifier: GPL-2.0-only
/* The command line of perfgate record. */
#include <string.h>

#include "cli/gate_options.h"
#include "record/record.h"
#include "util/signals.h"
#include "util/diag.h"

static const char notes[] =
	"Other options go to perf record: -g, -F, -e, -o, -p, -t, -a, -C, -G and the rest.\n"
	"The exit status is the command's; 125 if perfgate fails, 126 or 127 if the command\n"
	"cannot be run or found.";

static int take_perf_option(const struct parser *parser, char *const *argv,
			    struct suggestion *suggestion)
{
	struct record_config *config = parser->context;

	if (!config->perf.perf && perf_args_init(&config->perf))
		return -1;
	return perf_args_take(&config->perf, argv, suggestion);
}

static int set_sampling(const struct cli_option *option, const char *value)
{
	struct record_config *config = option->target;

	return sampling_parse(value, &config->sampling);
}

static int set_user(const struct cli_option *option, const char *value)
{
	struct record_config *config = option->target;

	return user_find(&config->user, value);
}

static const struct cli_option record_options[] = {
	{ .name = "sampling",
	  .value = "per-task|per-cpu",
	  .help = "where the events of -p are put (default: chosen to fit the target)",
	  .set = set_sampling },
	{ .name = "as",
	  .value = "USER",
	  .help = "run the command as USER, who then owns the output",
	  .set = set_user },
};

/* @argv is what follows the options. */
static int finish_config(struct record_config *config, char *const *argv)
{
	config->command = *argv ? argv : NULL;
	/* "-p $(pidof server)" with two servers. */
	if (config->command && (config->perf.pids.count || config->perf.tids.count) &&
	    strcmp(argv[-1], "--") != 0 && !argv[0][strspn(argv[0], "0123456789")])
		return fail("'%s' looks like a second id, not a command\n"
			    "  join the ids with commas, or quote them: -p \"$(pidof NAME)\"",
			    argv[0]);
	if (gate_options_check(&config->gate) || user_check_privilege(&config->user))
		return -1;
	return config->perf.perf ? 0 : perf_args_init(&config->perf);
}

int record_main(const struct subcommand *subcommand, char *const *argv)
{
	struct record_config config = {};
	struct parser parser __cleanup(parser_free) = {
		.subcommand = subcommand,
		.usage = "[GATE OPTIONS] [PERF RECORD OPTIONS] [-- COMMAND...]",
		.notes = notes,
		.double_dash = DOUBLE_DASH_ENDS_OPTIONS,
		.operand_ends_options = true,
		.take_unknown = take_perf_option,
		.context = &config,
	};
	int parsed, wait_status;

	gate_options_add(&parser, &config.gate, true);
	parser_add(&parser, record_options, ARRAY_SIZE(record_options), &config);
	parsed = parser_run(&parser, argv) ?: finish_config(&config, parser.rest);
	wait_status = parsed ? 0 : record_run(&config);
	gate_options_free(&config.gate);
	user_free(&config.user);
	perf_args_free(&config.perf);
	return parsed < 0 ? EXIT_FAILED : signals_mimic(wait_status);
}
