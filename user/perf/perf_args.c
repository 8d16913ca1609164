// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "bpf/shared/threads.h"
#include "perf/cache.h"
#include "perf/default_event.h"
#include "perf/package.h"
#include "perf/perf_args.h"
#include "perf/query.h"
#include "perf/rate.h"
#include "util/diag.h"
#include "util/process.h"

/* These are the same in every version, and spare most recordings a run of 'perf record -h'. */
static const struct perf_option common_options[] = {
	{ 'a', "all-cpus", VALUE_NONE },
	{ 'B', "no-buildid", VALUE_NONE },
	{ 'c', "count", VALUE_REQUIRED },
	{ 'C', "cpu", VALUE_REQUIRED },
	{ 'd', "data", VALUE_NONE },
	{ 'e', "event", VALUE_REQUIRED },
	{ 'F', "freq", VALUE_REQUIRED },
	{ 'g', "", VALUE_NONE },
	{ 'i', "no-inherit", VALUE_NONE },
	{ 'm', "mmap-pages", VALUE_REQUIRED },
	{ 'N', "no-buildid-cache", VALUE_NONE },
	{ 'o', "output", VALUE_REQUIRED },
	{ 'p', "pid", VALUE_REQUIRED },
	{ 't', "tid", VALUE_REQUIRED },
	{ 0, "call-graph", VALUE_REQUIRED },
	/* An option of perf itself, not of perf record. */
	{ 0, "buildid-dir", VALUE_REQUIRED },
};

/* By @name if there is one, and otherwise by @letter. */
static const struct perf_option *find_common(char letter, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(common_options); i++) {
		const struct perf_option *option = &common_options[i];

		if (name ? *name && !strcmp(option->name, name) : option->letter == letter)
			return option;
	}
	return NULL;
}

int perf_args_init(struct perf_args *args)
{
	args->output = "perf.data";
	args->perf = process_find_program("perf");
	return args->perf ? 0 : fail("no perf on the PATH\n  %s", perf_install_hint());
}

static int ask_for_options(char *perf, struct perf_options *options, struct wait_rules *rules)
{
	char *help __free = perf_query_help(perf, rules);
	bool negated;

	if (!help)
		return -1;
	perf_options_parse(options, help);
	if (!options->count)
		return fail("%s does not work: %.400s\n  %s", perf, help, perf_install_hint());
	if (!perf_option_by_name(options, "synth", &negated))
		return fail("%s is too old\n  install perf 5.16 or later", perf);
	return 0;
}

static int learn_options(struct perf_args *args)
{
	struct wait_rules rules = WAIT_RULES_DEFAULT;

	return args->known.count ? 0 : ask_for_options(args->perf, &args->known, &rules);
}

int perf_args_check_perf(const struct perf_args *args, struct wait_rules *rules)
{
	struct perf_options options __cleanup(perf_options_free) = {};

	return args->known.count ? 0 : ask_for_options(args->perf, &options, rules);
}

void perf_args_free(struct perf_args *args)
{
	free(args->perf);
	free(args->events);
	perf_options_free(&args->known);
	strings_free(&args->passed);
	strings_free(&args->file_layout);
	strings_free(&args->cpu_choice);
	ints_free(&args->pids);
	ints_free(&args->tids);
}

/* Commas as perf wants them, or the spaces and newlines of pidof and pgrep. */
static int take_ids(struct ints *ids, const char *option, const char *value)
{
	char *copy __free = xstrdup(value);
	char *rest, *word = strtok_r(copy, ", \t\r\n", &rest);
	long id;

	if (!word)
		return fail(
			"%s got no id\n  if it came from pidof or pgrep, the program is not running",
			option);
	for (; word; word = strtok_r(NULL, ", \t\r\n", &rest)) {
		if (!text_to_number(word, INT_MAX, &id) || !id)
			return fail("%s '%s' is not an id\n  give numbers, as in %s 1234,1235",
				    option, word, option);
		if (ids->count == MAX_TARGETS / 2)
			return fail("%s names more than %d ids\n  record with -a or -G instead",
				    option, MAX_TARGETS / 2);
		if (!ints_contain(ids, (int)id))
			list_add(ids, (int)id);
	}
	return 0;
}

/* After a colon come modifiers, unless the event is a tracepoint or a breakpoint. */
static bool names_tracepoint(const char *events)
{
	for (const char *at = strchr(events, ':'); at; at = strchr(at, ':')) {
		at += 1 + strspn(at + 1, "ukhpPGHSDIWeb");
		if (*at && !strchr(",}", *at))
			return true;
	}
	return false;
}

static void note_events(struct perf_args *args, const char *events)
{
	char *earlier __free = args->events;

	args->events = earlier ? xformat("%s,%s", earlier, events) : xstrdup(events);
	args->counts_each_hit |= names_tracepoint(events);
}

static int refuse_unusable(const char *name)
{
	static const char *const refusals[][2] = {
		{ "uid", "the gate follows processes and their children, not users\n"
			 "  name the processes: -p \"$(pgrep -u USER)\"" },
		{ "off-cpu", "perf makes up its samples at the end, past the gate\n"
			     "  use -e context-switches -c 1 -g to see where a window blocks" },
		{ "switch-output-event", "the gate would hold back that event too\n"
					 "  use --switch-output with a size, a time or SIGUSR2" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++)
		if (!strcmp(name, refusals[i][0]))
			return fail("cannot gate a recording with --%s: %s", name, refusals[i][1]);
	return 0;
}

static int take_delay(struct perf_args *args, const char *value)
{
	args->delay_ms = 0;
	args->starts_disabled = !strcmp(value, "-1");
	if (args->starts_disabled || text_to_number(value, INT_MAX, &args->delay_ms))
		return 0;
	return fail("-D '%s' is neither a number of milliseconds nor -1\n"
		    "  to start and stop at will, use --off with 'perfgate on' and 'perfgate off'",
		    value);
}

/* Note what the option means to us, and return the list that it goes on. */
static struct strings *note_option(struct perf_args *args, const char *name, bool negated)
{
	if (!strcmp(name, "all-cpus"))
		args->all_cpus = !negated;
	else if (!strcmp(name, "cpu"))
		args->some_cpus = !negated;
	else if (!strcmp(name, "cgroup"))
		args->cgroups = !negated;
	else if (!strcmp(name, "per-thread"))
		args->per_thread = !negated;
	else if (!strcmp(name, "freq") || !strcmp(name, "count"))
		args->has_rate = true;

	if (!strcmp(name, "no-inherit")) {
		args->inherit_set = true;
		args->inherit = negated;
	}
	if (!strcmp(name, "switch-output") || !strcmp(name, "timestamp-filename")) {
		args->renames_output = !negated;
		args->takes_usr2 |= !strcmp(name, "switch-output");
		return &args->file_layout;
	}
	if (!strcmp(name, "cpu"))
		return &args->cpu_choice;
	if (!strcmp(name, "threads") || !strcmp(name, "kcore"))
		return &args->file_layout;
	return &args->passed;
}

static int take_option(struct perf_args *args, const struct perf_option *option, bool negated,
		       const char *value)
{
	const char *name = option->name;
	char *word __free = NULL;

	if (refuse_unusable(name))
		return -1;
	if (value && !strcmp(name, "pid"))
		return take_ids(&args->pids, "-p", value);
	if (value && !strcmp(name, "tid"))
		return take_ids(&args->tids, "-t", value);
	if (value && !strcmp(name, "output")) {
		args->output = value;
		return *value ? 0 : fail("-o got an empty name\n  name a file");
	}
	if (value && !strcmp(name, "buildid-dir")) {
		args->cache_directory = value;
		return *value ? 0 : fail(CACHE_OPTION " got an empty name\n  name a directory");
	}
	if (!strcmp(name, "delay"))
		return take_delay(args, value ?: "0");
	if (!strcmp(name, "control")) {
		args->control = value;
		return 0;
	}
	if (value && !strcmp(name, "event"))
		note_events(args, value);

	/* One word for each, so that perf cannot take a value for a command. */
	if (!*name)
		word = xformat("-%c%s", option->letter, value ?: "");
	else if (negated && text_after(name, "no-"))
		word = xformat("--%s", text_after(name, "no-"));
	else
		word = xformat("--%s%s%s%s", negated ? "no-" : "", name, value ? "=" : "",
			       value ?: "");
	strings_add(note_option(args, name, negated), word);
	return 0;
}

/* @joined is what followed the option in its own word, or NULL. */
static int take_with_value(struct perf_args *args, const struct perf_option *option,
			   const char *joined, char *const *argv)
{
	if (joined || option->value != VALUE_REQUIRED)
		return take_option(args, option, false, joined) ? -1 : 1;
	if (!argv[1] || !strcmp(argv[1], "--"))
		return fail("%s needs a value\n  see 'perf record -h'", argv[0]);
	return take_option(args, option, false, argv[1]) ? -1 : 2;
}

static int report_unknown(const struct perf_args *args, const char *word,
			  struct suggestion *suggestion)
{
	char *hint __free = NULL;

	for (size_t i = 0; i < args->known.count; i++)
		suggestion_offer(suggestion, args->known.items[i].name);
	hint = suggestion_hint(suggestion, "--",
			       "see 'perfgate record --help' and 'perf record -h'");
	return fail("unknown option '%s'\n  %s", word, hint);
}

static int take_long(struct perf_args *args, char *const *argv, struct suggestion *suggestion)
{
	const char *equals = strchr(argv[0], '=');
	char *name __free = xstrndup(argv[0] + 2, strcspn(argv[0] + 2, "="));
	const struct perf_option *option = find_common(0, name);
	bool negated = false;

	if (!option && learn_options(args))
		return -1;
	option = option ?: perf_option_by_name(&args->known, name, &negated);
	if (!option)
		return report_unknown(args, argv[0], suggestion);
	if (equals && (negated || option->value == VALUE_NONE))
		return fail("--%s takes no value\n  see 'perf record -h'", name);
	if (negated)
		return take_option(args, option, true, NULL) ? -1 : 1;
	return take_with_value(args, option, equals ? equals + 1 : NULL, argv);
}

int perf_args_take(struct perf_args *args, char *const *argv, struct suggestion *suggestion)
{
	if (argv[0][1] == '-')
		return take_long(args, argv, suggestion);
	for (const char *at = argv[0] + 1; *at; at++) {
		const struct perf_option *option = find_common(*at, NULL);

		if (!option && learn_options(args))
			return -1;
		option = option ?: perf_option_by_letter(&args->known, *at);
		if (!option)
			return report_unknown(args, argv[0], suggestion);
		if (option->value != VALUE_NONE)
			return take_with_value(args, option, at[1] ? at + 1 : NULL, argv);
		if (take_option(args, option, false, NULL))
			return -1;
	}
	return 1;
}

void perf_args_target(const struct perf_args *args, struct target *target)
{
	bool inherit = args->inherit_set ? args->inherit : !args->tids.count;

	for (size_t i = 0; i < args->pids.count; i++)
		list_add(&target->roots, args->pids.items[i]);
	for (size_t i = 0; i < args->tids.count; i++)
		list_add(&target->tids, args->tids.items[i]);
	/* In perf, -p and -t override the rest. */
	target->system_wide = !args->pids.count && !args->tids.count &&
			      (args->all_cpus || args->some_cpus || args->cgroups);
	target->follow_children = inherit && !args->per_thread;
	target_refresh(target);
}

static void add_ids(struct strings *argv, const char *option, const struct ints *ids)
{
	char *word __free = NULL;

	for (size_t i = 0; i < ids->count; i++) {
		char *earlier __free = word;

		word = xformat("%s%c%d", earlier ?: option, earlier ? ',' : '=', ids->items[i]);
	}
	if (word)
		strings_add(argv, word);
}

static void add_all(struct strings *argv, const struct strings *words)
{
	for (size_t i = 0; i < words->count; i++)
		strings_add(argv, words->items[i]);
}

static void add_default_rate(struct strings *argv, const char *events)
{
	uint64_t period = rate_default_period(events);

	strings_take(argv, period ? xformat("--count=%" PRIu64, period)
				  : xformat("--freq=%d", DEFAULT_HZ));
}

void perf_args_build(const struct perf_args *args, const struct target *target, const char *output,
		     struct strings *argv)
{
	const char *events = args->events ?: default_event(args->perf, target);

	strings_add(argv, args->perf);
	if (args->cache_directory) {
		strings_add(argv, CACHE_OPTION);
		strings_add(argv, args->cache_directory);
	}
	strings_add(argv, "record");
	strings_add(argv, "--no-bpf-event");
	/* Before the user's, since -G and --filter apply to the events named so far. */
	if (!args->events)
		strings_take(argv, xformat("--event=%s", events));
	if (!args->has_rate && !args->counts_each_hit)
		add_default_rate(argv, events);
	/*
	 * A command's mappings are still perfgate's. perf would keep them past the
	 * exec, and then unwind DWARF stacks from a library's old address.
	 */
	if (target->program && !target->system_wide)
		strings_add(argv, "--synth=task,cgroup");
	add_all(argv, &args->passed);
	add_all(argv, &args->file_layout);
	if (target->system_wide)
		add_all(argv, &args->cpu_choice);
	if (target->per_cpu || (target->system_wide && !args->all_cpus && !args->some_cpus))
		strings_add(argv, "--all-cpus");
	if (!target->per_cpu) {
		add_ids(argv, "--pid", &target->pids);
		add_ids(argv, "--tid", &target->tids);
	}
	strings_take(argv, xformat("--output=%s", output));
}
