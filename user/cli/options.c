// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "cli/options.h"
#include "gating/name.h"
#include "util/diag.h"

static int set_in(struct gate_options *options, const char *value)
{
	if (options->triggers.spans.count == MAX_SPANS)
		return fail("--in is given more than %d times\n  use a glob", MAX_SPANS);
	strings_add(&options->triggers.spans, value);
	return 0;
}

static int set_scope(struct gate_options *options, const char *value)
{
	options->scope_all = !strcmp(value, "all");
	if (options->scope_all || !strcmp(value, "thread"))
		return 0;
	return fail("there is no scope '%s'\n  choose thread or all", value);
}

static int set_name(struct gate_options *options, const char *value)
{
	options->name = value;
	return gate_name_check(value);
}

static int set_off(struct gate_options *options, const char *value __maybe_unused)
{
	options->off = true;
	return 0;
}

static int set_duration(struct gate_options *options, const char *value)
{
	const char *problem = text_to_duration(value, &options->duration_ns);

	return problem ? fail("--duration '%s' %s\n  write it like 30s or 1.5m", value, problem)
		       : 0;
}

static int set_slower_than(struct gate_options *options, const char *value)
{
	const char *problem = text_to_duration(value, &options->slower_than_ns);

	options->windows = true;
	return problem ? fail("--slower-than '%s' %s\n  write it like 5ms or 500us", value, problem)
		       : 0;
}

static int set_windows(struct gate_options *options, const char *value __maybe_unused)
{
	options->windows = true;
	return 0;
}

static int set_max_overhead(struct gate_options *options, const char *value)
{
	if (text_to_percent(value, &options->max_overhead))
		return 0;
	return fail(
		"--max-overhead '%s' is not a percentage above 0 and up to 100\n  write it like 5 or 0.5%%",
		value);
}

static int set_engine(struct gate_options *options, const char *value)
{
	options->engine = engine_find(value);
	return options->engine ? 0 : -1;
}

static int set_summary(struct gate_options *options, const char *value)
{
	options->summary = value;
	return 0;
}

static int set_dry_run(struct gate_options *options, const char *value __maybe_unused)
{
	options->dry_run = true;
	return 0;
}

static bool lacks_to(const struct gate_options *options)
{
	return options->triggers.points.count % 2;
}

int options_check(const struct gate_options *options)
{
	const struct strings *points = &options->triggers.points;

	if (lacks_to(options))
		return fail(
			"--from '%s' has no --to\n  write --from POINT --to POINT, or --in SPAN",
			points->items[points->count - 1]);
	return 0;
}

static int set_from(struct gate_options *options, const char *value)
{
	if (lacks_to(options))
		return options_check(options);
	if (options->triggers.points.count / 2 == MAX_PAIRS)
		return fail("--from is given more than %d times\n  use a glob", MAX_PAIRS);
	strings_add(&options->triggers.points, value);
	return 0;
}

/* tracefs makes these out of the two raw tracepoints that syscall:NAME uses. */
static void respell_syscall(char **point)
{
	const char *entry = text_after(*point, "tracepoint:syscalls:sys_enter_");
	const char *exit = text_after(*point, "tracepoint:syscalls:sys_exit_");
	char *typed __free = entry || exit ? *point : NULL;

	if (typed)
		*point = xformat("syscall:%s%s", entry ?: exit, exit ? "%return" : "");
}

static int set_to(struct gate_options *options, const char *value)
{
	struct strings *points = &options->triggers.points;

	if (!lacks_to(options))
		return fail("--to '%s' has no --from before it\n  write --from POINT --to POINT",
			    value);
	strings_add(points, value);
	respell_syscall(&points->items[points->count - 2]);
	respell_syscall(&points->items[points->count - 1]);
	return 0;
}

static int set_app(struct gate_options *options, const char *value)
{
	options->triggers.app = true;
	options->triggers.app_file = value;
	return value && !*value ? fail("--app= names no file\n  write --app or --app=FILE") : 0;
}

static int set_bpf(struct gate_options *options, const char *value)
{
	if (options->triggers.bpf_object)
		return fail("--bpf is given twice\n  join the objects with 'bpftool gen object'");
	options->triggers.bpf_object = value;
	return 0;
}

static const struct gate_option {
	const char *name;
	/* As the help shows it: empty if it takes none, and in brackets if it need not. */
	const char *value;
	const char *purpose;
	int (*set)(struct gate_options *options, const char *value);
} table[] = {
	{ "in", " SPAN", "sample only inside FUNC, FILE:FUNC, kernel:FUNC or syscall:NAME",
	  set_in },
	{ "from", " POINT", "open a window at SPAN, SPAN%return, usdt:[FILE:]PROVIDER:NAME",
	  set_from },
	{ "to", " POINT", "  or tracepoint:SYSTEM:NAME, and close it at another", set_to },
	{ "app", "[=FILE]", "the application opens windows itself, through perfgate.h", set_app },
	{ "bpf", " OBJECT", "your BPF program opens windows, through perfgate.bpf.h", set_bpf },
	{ "scope", " thread|all", "whose samples a window lets through (default: thread)",
	  set_scope },
	{ "slower-than", " TIME", "keep only the windows that last TIME or longer, such as 5ms",
	  set_slower_than },
	{ "windows", "", "keep and list every window, for windows, fold and report", set_windows },
	{ "name", " NAME", "the gate's name, for on, off, status and reset", set_name },
	{ "off", "", "start with the switch off", set_off },
	{ "duration", " TIME", "end after TIME, such as 500ms, 30s or 10m", set_duration },
	{ "max-overhead", " PERCENT", "end when the probes take more than PERCENT of a second",
	  set_max_overhead },
	{ "engine", " ENGINE", "patch, module or bpf (default: the first that works)", set_engine },
	{ "summary", " FILE", "write the closing account to FILE as JSON", set_summary },
	{ "dry-run", "", "list what would be probed, and do nothing", set_dry_run },
};

void options_print_help(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		char *form __free = xformat("--%s%s", table[i].name, table[i].value);

		printf("  %-23s %s\n", form, table[i].purpose);
	}
}

static int take(struct gate_options *options, const struct gate_option *option, char *const *argv)
{
	const char *equals = strchr(argv[0], '=');

	if (!*option->value && equals)
		return fail("--%s takes no value\n  see 'perfgate record --help'", option->name);
	if (*option->value != ' ' || equals)
		return option->set(options, equals ? equals + 1 : NULL) ?: 1;
	if (!argv[1] || text_after(argv[1], "--"))
		return fail("--%s needs a value\n  write --%s%s", option->name, option->name,
			    option->value);
	/* "5 ms", without quotes. */
	if (!strcmp(option->value, " TIME") && argv[2] && text_is_unit(argv[2])) {
		char *joined __free = xformat("%s %s", argv[1], argv[2]);

		if (text_to_duration(argv[1], &(uint64_t){ 0 }))
			return option->set(options, joined) ?: 3;
	}
	return option->set(options, argv[1]) ?: 2;
}

char *options_name(const char *word)
{
	const char *bare = word + strspn(word, "-");

	return xstrndup(bare, strcspn(bare, "="));
}

int options_take(struct gate_options *options, char *const *argv, struct suggestion *suggestion)
{
	char *name __free = options_name(argv[0]);

	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		if (strcmp(name, table[i].name) != 0)
			suggestion_offer(suggestion, table[i].name);
		else if (strspn(argv[0], "-") == 2)
			return take(options, &table[i], argv);
		/* perf would read -in as -i -n, and -off as -o ff. */
		else
			return fail("unknown option '%s'\n  did you mean --%s?", argv[0], name);
	}
	return 0;
}

void options_free(struct gate_options *options)
{
	strings_free(&options->triggers.spans);
	strings_free(&options->triggers.points);
}
