// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "cli/gate_options.h"
#include "gating/name.h"
#include "trigger/kind.h"
#include "util/diag.h"

#define MAX_TYPICAL 1000000000

static int set_in(const struct cli_option *option, const char *value)
{
	struct gating_options *options = option->target;

	return spans_add_in(&options->spans, value);
}

static int set_scope(const struct cli_option *option, const char *value)
{
	struct gating_options *options = option->target;

	options->scope_all = !strcmp(value, "all");
	if (options->scope_all || !strcmp(value, "thread"))
		return 0;
	return fail("there is no scope '%s'\n  choose thread or all", value);
}

static int set_name(const struct cli_option *option, const char *value)
{
	struct gating_options *options = option->target;

	options->name = value;
	return gate_name_check(value);
}

static int set_off(const struct cli_option *option, const char *value __maybe_unused)
{
	struct gating_options *options = option->target;

	options->off = true;
	return 0;
}

static int set_duration(const struct cli_option *option, const char *value)
{
	struct gating_options *options = option->target;
	const char *problem = text_to_duration(value, &options->duration_ns);

	return problem ? fail("--duration '%s' %s\n  write it like 30s or 1.5m", value, problem)
		       : 0;
}

static int set_slower_than(const struct cli_option *option, const char *value)
{
	struct gating_options *options = option->target;
	const char *problem = text_to_duration(value, &options->slower_than_ns);

	options->windows = true;
	return problem ? fail("--slower-than '%s' %s\n  write it like 5ms or 500us", value, problem)
		       : 0;
}

static int set_typical(const struct cli_option *option, const char *value)
{
	struct gating_options *options = option->target;
	long every;

	if (!text_to_number(value, MAX_TYPICAL, &every) || !every)
		return fail("--typical '%s' is not a whole number from 1 to %d\n"
			    "  write 1000 to keep one in 1,000 of the fast windows",
			    value, MAX_TYPICAL);
	options->typical = every;
	return 0;
}

static int set_windows(const struct cli_option *option, const char *value __maybe_unused)
{
	struct gating_options *options = option->target;

	options->windows = true;
	return 0;
}

static int set_max_overhead(const struct cli_option *option, const char *value)
{
	struct gating_options *options = option->target;

	if (text_to_percent(value, &options->max_overhead))
		return 0;
	return fail(
		"--max-overhead '%s' is not a percentage above 0 and up to 100\n  write it like 5 or 0.5%%",
		value);
}

static int set_engine(const struct cli_option *option, const char *value)
{
	struct gating_options *options = option->target;

	options->engine = engine_find(value);
	return options->engine ? 0 : -1;
}

static int set_summary(const struct cli_option *option, const char *value)
{
	struct gating_options *options = option->target;

	options->summary = value;
	return 0;
}

static int set_dry_run(const struct cli_option *option, const char *value __maybe_unused)
{
	struct gating_options *options = option->target;

	options->dry_run = true;
	return 0;
}

static int set_from(const struct cli_option *option, const char *value)
{
	struct gating_options *options = option->target;

	return spans_add_from(&options->spans, value);
}

static int set_to(const struct cli_option *option, const char *value)
{
	struct gating_options *options = option->target;

	return spans_add_to(&options->spans, value);
}

/* The predicate that the present option follows with no span between them, or NULL. */
static const struct predicate *predicate_just_before(const struct gating_options *options)
{
	const struct predicates *predicates = &options->predicates;

	return predicates->count && options->spans_before_predicate == options->spans.count
		       ? &predicates->items[predicates->count - 1]
		       : NULL;
}

static int refuse_after_predicate(const struct cli_option *option,
				  const struct predicate *predicate, const char *wanted)
{
	return fail("--%s does not apply to %s %s, which it follows\n  put it just after %s",
		    option->name, predicate->option, predicate->value, wanted);
}

static int set_if(const struct cli_option *option, const char *value)
{
	struct gating_options *options = option->target;
	const struct predicate *predicate = predicate_just_before(options);

	return predicate ? refuse_after_predicate(option, predicate, "an --in or a --from")
			 : spans_add_condition(&options->spans, value);
}

static int set_key(const struct cli_option *option, const char *value)
{
	struct gating_options *options = option->target;
	const struct predicate *predicate = predicate_just_before(options);

	return predicate ? refuse_after_predicate(option, predicate,
						  "a --from, and again after its --to")
			 : spans_add_key(&options->spans, value);
}

static int set_label(const struct cli_option *option, const char *value)
{
	struct gating_options *options = option->target;
	const struct predicate *predicate = predicate_just_before(options);
	struct value **label;

	options->windows = true;
	if (!predicate)
		return spans_add_label(&options->spans, value);
	if (predicate->mark != MARK_FOR_UNDER)
		return refuse_after_predicate(option, predicate, "an --in, a --from or an --under");
	label = &options->predicate_labels[options->predicates.count - 1];
	if (*label)
		return fail(
			"--under %s has a second --label\n  a window has one; leave out the other",
			predicate->value);
	*label = value_parse("--label", value);
	return *label ? 0 : -1;
}

static int set_trigger(const struct cli_option *option, const char *value)
{
	struct gating_options *options = option->target;

	return spans_add_option(&options->spans, option->data, value);
}

static void add_trigger_options(struct parser *parser, struct gating_options *options)
{
	char *calls __free = span_forms(true), *points __free = span_forms(false);
	char *in __free = xformat("sample only inside %s", calls);
	char *to __free = xformat("  %s, and close it at another", points);
	const struct cli_option named[] = {
		{ .name = "in", .value = "SPAN", .help = in, .set = set_in },
		{ .name = "from",
		  .value = "POINT",
		  .help = "open a window at SPAN, SPAN%return,",
		  .set = set_from },
		{ .name = "to", .value = "POINT", .help = to, .set = set_to },
		{ .name = "if",
		  .value = "CONDITION",
		  .help = "after --in or --from: open a window only if, say, 'arg2 > 4096'",
		  .set = set_if },
		{ .name = "key",
		  .value = "VALUE",
		  .help = "after --from and after --to: pair them by VALUE, such as arg0",
		  .set = set_key },
	};

	parser_add(parser, named, ARRAY_SIZE(named), options);
	for (size_t i = 0; i < nr_trigger_kinds; i++) {
		const struct trigger_syntax *syntax = &trigger_kinds[i]->syntax;
		const struct cli_option own = {
			.name = syntax->word,
			.value = syntax->form,
			.value_optional = syntax->value_optional,
			.help = syntax->purpose,
			.set = set_trigger,
			.data = trigger_kinds[i],
		};

		if (syntax->naming == NAMED_BY_OPTION)
			parser_add(parser, &own, 1, options);
	}
}

static void add_engine_option(struct parser *parser, struct gating_options *options)
{
	char *names __free = engine_names();
	char *help __free = xformat("%s (default: the cheapest that works)", names);
	const struct cli_option engine = {
		.name = "engine", .value = "ENGINE", .help = help, .set = set_engine
	};

	parser_add(parser, &engine, 1, options);
}

static int set_under(const struct cli_option *option, const char *value)
{
	struct gating_options *options = option->target;

	options->spans_before_predicate = options->spans.count;
	return predicates_add(&options->predicates, MARK_FOR_UNDER, value);
}

static int set_not_under(const struct cli_option *option, const char *value)
{
	struct gating_options *options = option->target;

	options->spans_before_predicate = options->spans.count;
	return predicates_add(&options->predicates, MARK_FOR_NOT_UNDER, value);
}

static int set_keep_undecided(const struct cli_option *option, const char *value __maybe_unused)
{
	struct gating_options *options = option->target;

	options->predicates.keep_undecided = true;
	return 0;
}

static const struct cli_option predicate_options[] = {
	{ .name = "under",
	  .value = "FUNC",
	  .help = "keep the samples with FUNC, kernel:FUNC or jit:NAME on their stack",
	  .set = set_under },
	{ .name = "not-under",
	  .value = "FUNC",
	  .help = "drop the samples with FUNC on their stack",
	  .set = set_not_under },
	{ .name = "keep-undecided",
	  .help = "keep the samples whose stack could not be walked",
	  .set = set_keep_undecided },
};

static const struct cli_option window_options[] = {
	{ .name = "slower-than",
	  .value = "TIME",
	  .help = "keep only the windows that last TIME or longer, such as 5ms",
	  .set = set_slower_than },
	{ .name = "typical",
	  .value = "N",
	  .help = "also keep one in N of the faster windows, to compare with",
	  .set = set_typical },
	{ .name = "windows",
	  .help = "keep and list every window, for windows, fold and report",
	  .set = set_windows },
	{ .name = "label",
	  .value = "VALUE",
	  .help = "after --in, --from or --under: name each window, as by 'str(arg0)'",
	  .set = set_label },
};

static const struct cli_option general_options[] = {
	{ .name = "scope",
	  .value = "thread|all",
	  .help = "whose samples a window lets through (default: thread)",
	  .set = set_scope },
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
	  .help = "end when the probes take over PERCENT of the CPU time",
	  .set = set_max_overhead },
	{ .name = "summary",
	  .value = "FILE",
	  .help = "write the closing account to FILE as JSON",
	  .set = set_summary },
	{ .name = "dry-run",
	  .help = "list what would be probed or looked for, and do nothing",
	  .set = set_dry_run },
};

void gate_options_add(struct parser *parser, struct gating_options *options, bool keeps_windows)
{
	parser_add(parser, predicate_options, ARRAY_SIZE(predicate_options), options);
	add_trigger_options(parser, options);
	for (size_t i = 0; i < ARRAY_SIZE(window_options); i++) {
		struct cli_option option = window_options[i];

		option.hidden = !keeps_windows;
		parser_add(parser, &option, 1, options);
	}
	parser_add(parser, general_options, ARRAY_SIZE(general_options), options);
	add_engine_option(parser, options);
}

static int check_predicate_labels(const struct gating_options *options)
{
	for (size_t i = 0; i < options->predicates.count; i++) {
		const char *name = options->predicates.items[i].value;

		if (!options->predicate_labels[i])
			continue;
		if (options->spans.count)
			return fail(
				"--label follows --under %s, but the windows here are the triggers'\n"
				"  put it just after an --in or a --from",
				name);
		if (!options->slower_than_ns)
			return fail(
				"--label follows --under %s, which has no windows without --slower-than\n"
				"  add --slower-than TIME, or label every call with --in",
				name);
	}
	return 0;
}

int gate_options_check(const struct gating_options *options)
{
	if (check_predicate_labels(options))
		return -1;
	if (options->typical && !options->slower_than_ns)
		return fail("--typical chooses among the windows that --slower-than drops\n"
			    "  add --slower-than TIME, or keep every window with --windows");
	return spans_check(&options->spans) ?: predicates_check(&options->predicates);
}

void gate_options_free(struct gating_options *options)
{
	spans_free(&options->spans);
	for (size_t i = 0; i < options->predicates.count; i++)
		free(options->predicate_labels[i]);
}
