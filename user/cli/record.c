// SPDX-License-Identifier: GPL-2.0-only
/* The command line of perfgate record. */
#include "cli/commands.h"
#include "gate/control.h"
#include "record/record.h"
#include "record/signals.h"
#include "trigger/trigger.h"
#include "util/diag.h"

static int set_in(struct record_config *config, const char *value)
{
	if (config->spans.count == MAX_SPANS)
		return fail("--in is given more than %d times\n  use a glob", MAX_SPANS);
	strings_add(&config->spans, value);
	return 0;
}

static int set_scope(struct record_config *config, const char *value)
{
	config->scope_all = !strcmp(value, "all");
	if (config->scope_all || !strcmp(value, "thread"))
		return 0;
	return fail("there is no scope '%s'\n  choose thread or all", value);
}

static int set_name(struct record_config *config, const char *value)
{
	config->name = value;
	return control_check_name(value);
}

static int set_off(struct record_config *config, const char *value __maybe_unused)
{
	config->off = true;
	return 0;
}

static int set_duration(struct record_config *config, const char *value)
{
	const char *problem = text_to_duration(value, &config->duration_ns);

	return problem ? fail("--duration '%s' %s\n  write it like 30s or 1.5m", value, problem)
		       : 0;
}

static int set_engine(struct record_config *config, const char *value)
{
	config->engine = engine_find(value);
	return config->engine ? 0 : -1;
}

static int set_summary(struct record_config *config, const char *value)
{
	config->summary = value;
	return 0;
}

static int set_dry_run(struct record_config *config, const char *value __maybe_unused)
{
	config->dry_run = true;
	return 0;
}

static const struct gate_option {
	const char *name;
	/* NULL if it takes none. */
	const char *value;
	const char *purpose;
	int (*set)(struct record_config *config, const char *value);
} options[] = {
	{ "in", "SPAN", "sample only inside FUNC, FILE:FUNC, kernel:FUNC or syscall:NAME", set_in },
	{ "scope", "thread|all", "whose samples a window lets through (default: thread)",
	  set_scope },
	{ "name", "NAME", "the gate's name, for on, off, status and reset", set_name },
	{ "off", NULL, "start with the switch off", set_off },
	{ "duration", "TIME", "end the recording after TIME, such as 500ms, 30s or 10m",
	  set_duration },
	{ "engine", "ENGINE", "patch, module or bpf (default: the first that works)", set_engine },
	{ "summary", "FILE", "write the closing account to FILE as JSON", set_summary },
	{ "dry-run", NULL, "list what would be probed, and record nothing", set_dry_run },
};

static void print_help(void)
{
	puts("Usage: perfgate record [GATE OPTIONS] [PERF RECORD OPTIONS] [-- COMMAND...]\n");
	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		char *form __free = xformat("--%s %s", options[i].name, options[i].value ?: "");

		printf("  %-19s %s\n", form, options[i].purpose);
	}
	puts("\nOther options go to perf record: -g, -F, -e, -o, -p, -t, -a, -C, -G and the rest.\n"
	     "The exit status is the command's; 125 if perfgate fails, 126 or 127 if the command\n"
	     "cannot be run or found.");
}

/* Each of these returns the number of words taken, or -1. */
static int take_gate_option(struct record_config *config, const struct gate_option *option,
			    char *const *argv)
{
	const char *equals = strchr(argv[0], '=');

	if (!option->value && equals)
		return fail("--%s takes no value\n  see 'perfgate record --help'", option->name);
	if (!option->value || equals)
		return option->set(config, equals ? equals + 1 : NULL) ?: 1;
	if (!argv[1] || text_after(argv[1], "--"))
		return fail("--%s needs a value\n  write --%s %s", option->name, option->name,
			    option->value);
	return option->set(config, argv[1]) ?: 2;
}

static int take_option(struct record_config *config, char *const *argv)
{
	const char *bare = argv[0] + strspn(argv[0], "-");
	char *name __free = xstrndup(bare, strcspn(bare, "="));
	struct suggestion suggestion = { .typed = name };

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (strcmp(name, options[i].name) != 0)
			suggestion_offer(&suggestion, options[i].name);
		else if (bare == argv[0] + 2)
			return take_gate_option(config, &options[i], argv);
		/* perf would read -in as -i -n, and -off as -o ff. */
		else
			return fail("unknown option '%s'\n  did you mean --%s?", argv[0], name);
	}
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
	return config->perf.perf ? 0 : perf_args_init(&config->perf);
}

int record_main(char *const *argv)
{
	struct record_config config = {};
	int parsed = parse(&config, argv + 1);
	int wait_status = parsed ? 0 : record_run(&config);

	strings_free(&config.spans);
	perf_args_free(&config.perf);
	return parsed < 0 ? EXIT_FAILED : signals_mimic(wait_status);
}
