// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "cli/gate_options.h"
#include "gating/name.h"
#include "util/diag.h"

static int set_in(const struct cli_option *option, const char *value)
{
	struct gate_options *options = option->target;

	if (options->triggers.spans.count == MAX_SPANS)
		return fail("--in is given more than %d times\n  use a glob", MAX_SPANS);
	strings_add(&options->triggers.spans, value);
	return 0;
}

static int set_scope(const struct cli_option *option, const char *value)
{
	struct gate_options *options = option->target;

	options->scope_all = !strcmp(value, "all");
	if (options->scope_all || !strcmp(value, "thread"))
		return 0;
	return fail("there is no scope '%s'\n  choose thread or all", value);
}

static int set_name(const struct cli_option *option, const char *value)
{
	struct gate_options *options = option->target;

	options->name = value;
	return gate_name_check(value);
}

static int set_off(const struct cli_option *option, const char *value __maybe_unused)
{
	struct gate_options *options = option->target;

	options->off = true;
	return 0;
}

static int set_duration(const struct cli_option *option, const char *value)
{
	struct gate_options *options = option->target;
	const char *problem = text_to_duration(value, &options->duration_ns);

	return problem ? fail("--duration '%s' %s\n  write it like 30s or 1.5m", value, problem)
		       : 0;
}

static int set_slower_than(const struct cli_option *option, const char *value)
{
	struct gate_options *options = option->target;
	const char *problem = text_to_duration(value, &options->slower_than_ns);

	options->windows = true;
	return problem ? fail("--slower-than '%s' %s\n  write it like 5ms or 500us", value, problem)
		       : 0;
}

static int set_windows(const struct cli_option *option, const char *value __maybe_unused)
{
	struct gate_options *options = option->target;

	options->windows = true;
	return 0;
}

static int set_max_overhead(const struct cli_option *option, const char *value)
{
	struct gate_options *options = option->target;

	if (text_to_percent(value, &options->max_overhead))
		return 0;
	return fail(
		"--max-overhead '%s' is not a percentage above 0 and up to 100\n  write it like 5 or 0.5%%",
		value);
}

static int set_engine(const struct cli_option *option, const char *value)
{
	struct gate_options *options = option->target;

	options->engine = engine_find(value);
	return options->engine ? 0 : -1;
}

static int set_summary(const struct cli_option *option, const char *value)
{
	struct gate_options *options = option->target;

	options->summary = value;
	return 0;
}

static int set_dry_run(const struct cli_option *option, const char *value __maybe_unused)
{
	struct gate_options *options = option->target;

	options->dry_run = true;
	return 0;
}

static bool lacks_to(const struct gate_options *options)
{
	return options->triggers.points.count % 2;
}

int gate_options_check(const struct gate_options *options)
{
	const struct strings *points = &options->triggers.points;

	if (lacks_to(options))
		return fail(
			"--from '%s' has no --to\n  write --from POINT --to POINT, or --in SPAN",
			points->items[points->count - 1]);
	return 0;
}

static int set_from(const struct cli_option *option, const char *value)
{
	struct gate_options *options = option->target;

	if (lacks_to(options))
		return gate_options_check(options);
	if (options->triggers.points.count / 2 == MAX_PAIRS)
		return fail("--from is given more than %d times\n  use a glob", MAX_PAIRS);
	strings_add(&options->triggers.points, value);
	return 0;
}

/* Rewrite a syscalls: tracepoint as syscall:NAME, which probes the raw tracepoint behind it. */
static void respell_syscall(char **point)
{
	const char *entry = text_after(*point, "tracepoint:syscalls:sys_enter_");
	const char *exit = text_after(*point, "tracepoint:syscalls:sys_exit_");
	char *typed __free = entry || exit ? *point : NULL;

	if (typed)
		*point = xformat("syscall:%s%s", entry ?: exit, exit ? "%return" : "");
}

static int set_to(const struct cli_option *option, const char *value)
{
	struct gate_options *options = option->target;
	struct strings *points = &options->triggers.points;

	if (!lacks_to(options))
		return fail("--to '%s' has no --from before it\n  write --from POINT --to POINT",
			    value);
	strings_add(points, value);
	respell_syscall(&points->items[points->count - 2]);
	respell_syscall(&points->items[points->count - 1]);
	return 0;
}

static int set_app(const struct cli_option *option, const char *value)
{
	struct gate_options *options = option->target;

	options->triggers.app = true;
	options->triggers.app_file = value;
	return value && !*value ? fail("--app= names no file\n  write --app or --app=FILE") : 0;
}

static int set_bpf(const struct cli_option *option, const char *value)
{
	struct gate_options *options = option->target;

	if (options->triggers.bpf_object)
		return fail("--bpf is given twice\n  join the objects with 'bpftool gen object'");
	options->triggers.bpf_object = value;
	return 0;
}

static const struct cli_option trigger_options[] = {
	{ .name = "in",
	  .value = "SPAN",
	  .help = "sample only inside FUNC, FILE:FUNC, kernel:FUNC or syscall:NAME",
	  .set = set_in },
	{ .name = "from",
	  .value = "POINT",
	  .help = "open a window at SPAN, SPAN%return, usdt:[FILE:]PROVIDER:NAME",
	  .set = set_from },
	{ .name = "to",
	  .value = "POINT",
	  .help = "  or tracepoint:SYSTEM:NAME, and close it at another",
	  .set = set_to },
	{ .name = "app",
	  .value = "FILE",
	  .value_optional = true,
	  .help = "the application opens windows itself, through perfgate.h",
	  .set = set_app },
	{ .name = "bpf",
	  .value = "OBJECT",
	  .help = "your BPF program opens windows, through perfgate.bpf.h",
	  .set = set_bpf },
	{ .name = "scope",
	  .value = "thread|all",
	  .help = "whose samples a window lets through (default: thread)",
	  .set = set_scope },
};

static const struct cli_option window_options[] = {
	{ .name = "slower-than",
	  .value = "TIME",
	  .help = "keep only the windows that last TIME or longer, such as 5ms",
	  .set = set_slower_than },
	{ .name = "windows",
	  .help = "keep and list every window, for windows, fold and report",
	  .set = set_windows },
};

static const struct cli_option general_options[] = {
	{ .name = "name",
	  .value = "NAME",
	  .help = "the gate's name, for on, off, status and reset",
	  .set = set_name },
	{ .name = "off", .help = "start with the switch off", .set = set_off },
	{ .name = "duration",
	  .value = "TIME",
	  .help = "end after TIME, such as 500ms, 30s or 10m",
	  .set = set_duration },
	{ .name = "max-overhead",
	  .value = "PERCENT",
	  .help = "end when the probes take more than PERCENT of a second",
	  .set = set_max_overhead },
	{ .name = "engine",
	  .value = "ENGINE",
	  .help = "patch, module or bpf (default: the first that works)",
	  .set = set_engine },
	{ .name = "summary",
	  .value = "FILE",
	  .help = "write the closing account to FILE as JSON",
	  .set = set_summary },
	{ .name = "dry-run",
	  .help = "list what would be probed, and do nothing",
	  .set = set_dry_run },
};

void gate_options_add(struct parser *parser, struct gate_options *options, bool keeps_windows)
{
	parser_add(parser, trigger_options, ARRAY_SIZE(trigger_options), options);
	for (size_t i = 0; i < ARRAY_SIZE(window_options); i++) {
		struct cli_option option = window_options[i];

		option.hidden = !keeps_windows;
		parser_add(parser, &option, 1, options);
	}
	parser_add(parser, general_options, ARRAY_SIZE(general_options), options);
}

void gate_options_free(struct gate_options *options)
{
	strings_free(&options->triggers.spans);
	strings_free(&options->triggers.points);
}
