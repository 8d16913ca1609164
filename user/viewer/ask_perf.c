// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "perf/cache.h"
#include "perfdata/ownership.h"
#include "perfdata/tally.h"
#include "perf/package.h"
#include "util/diag.h"
#include "util/process.h"
#include "util/text.h"
#include "viewer/ask_perf.h"
#include "viewer/binaries.h"
#include "viewer/script.h"

#define NS_PER_SECOND 1000000000
/* On arm64, a perf that is built with libunwind says this for each sample, and unwinds all the same. */
#define UNWINDER_NOISE "unwind: get_proc_name unsupported\n"

struct child {
	struct strings argv;
	FILE *output, *errors;
	pid_t pid;
};

static void add_words(struct child *child, const char *const *words)
{
	for (; *words; words++)
		strings_add(&child->argv, *words);
}

#define ADD_WORDS(child, ...) add_words(child, (const char *const[]){ __VA_ARGS__, NULL })

static void child_free(struct child *child)
{
	strings_free(&child->argv);
	if (child->errors)
		fclose(child->errors);
}

static int child_start(struct child *child)
{
	char *path = process_find_program(child->argv.items[0]);

	if (path) {
		int errors = memfd_create("perf-errors", MFD_CLOEXEC);

		free(child->argv.items[0]);
		child->argv.items[0] = path;
		child->errors = errors < 0 ? NULL : fdopen(errors, "r");
	}
	if (child->errors)
		child->output = process_open(child->argv.items, fileno(child->errors), &child->pid);
	if (child->output)
		return 0;
	return fail("cannot run perf: %s\n  %s", strerror(errno),
		    errno == EMFILE ? "raise 'ulimit -n'" : perf_install_hint());
}

/* perf has things to say about missing symbols. */
static void pass_on_errors(FILE *errors)
{
	char *line __free = NULL;
	size_t size = 0;

	rewind(errors);
	while (getline(&line, &size, errors) > 0)
		if (strcmp(line, UNWINDER_NOISE) != 0)
			fputs(line, stderr);
}

static int child_wait(struct child *child)
{
	int status = W_EXITCODE(EXIT_FAILED, 0);

	fclose(child->output);
	waitpid(child->pid, &status, 0);
	pass_on_errors(child->errors);
	return status;
}

static int child_finish(struct child *child, const struct view *view)
{
	const char *command = child->argv.items[strcmp(child->argv.items[1], CACHE_OPTION) ? 1 : 3];
	int status = child_wait(child);

	if (!status)
		return 0;
	/* perf maps the file, and dies without a word if it is shorter than its header says. */
	if (WIFSIGNALED(status))
		return fail("perf %s died on '%s': %s\n  check that the recording was copied whole",
			    command, view->recording, strsignal(WTERMSIG(status)));
	return fail(
		"perf %s failed on '%s'\n"
		"  see its message above; options for perf script go after --, as in '-- --force'",
		command, view->recording);
}

/* @line is from perf evlist -v, as in "cs: type: 1, sample_type: IP|TID|TIME, inherit: 1". */
static bool samples_have(const char *line, const char *field)
{
	const char *at = strstr(line, " sample_type: ");

	if (!at)
		return false;
	at += strlen(" sample_type:");
	do {
		const char *rest = text_after(++at, field);

		if (rest && strchr("|,", *rest))
			return true;
		at += strcspn(at, "|,");
	} while (*at == '|');
	return false;
}

static char *event_name(const char *line)
{
	const char *end = strstr(line, ": ");

	return end ? xstrndup(line, end - line) : xstrdup(line);
}

/* Blocked time needs a sample of every switch away from a thread, and a record of its return. */
static bool can_time_switches(const struct strings *lines)
{
	bool every_switch = false, returns = false;

	for (size_t i = 0; i < lines->count; i++) {
		const char *line = lines->items[i];
		char *name __free = event_name(line);

		every_switch |= is_switch_event(name) && strstr(line, "sample_freq }: 1,") &&
				!strstr(line, ", freq: 1");
		returns |= !!strstr(line, ", context_switch: 1");
	}
	return every_switch && returns;
}

/* perfgate sets up a recording with windows itself, but any other may lack anything. */
static int take_plain_events(const struct view *view, struct profile *profile,
			     const struct strings *lines)
{
	bool sampled = false;

	for (size_t i = 0; i < lines->count; i++) {
		sampled |= samples_have(lines->items[i], "IP");
		profile->untimed |= !samples_have(lines->items[i], "TIME");
		profile->has_call_graphs |= samples_have(lines->items[i], "CALLCHAIN");
	}
	if (!sampled)
		return fail("'%s' has no sampled event; 'perf stat record' writes only counts\n"
			    "  record with 'perfgate record -g' or 'perf record -g'",
			    view->recording);
	profile->has_blocked = !profile->untimed && can_time_switches(lines);
	for (size_t i = 0; i < lines->count; i++) {
		char *name __free = event_name(lines->items[i]);

		if (profile_find_event(profile, name) >= 0)
			diag_warn(
				"'%s' has more than one event named %s, and they are added together\n"
				"  record each under a name of its own, as in -e cpu-clock/name=second/",
				view->recording, name);
		if (!profile->has_blocked || !is_switch_event(name))
			profile_add_sampled_event(profile, name);
	}
	return 0;
}

int ask_perf_for_events(const struct view *view, struct profile *profile)
{
	struct child child __cleanup(child_free) = {};
	struct strings lines __cleanup(strings_free) = {};
	char *line __free = NULL;
	size_t size = 0;

	/* Whether to trust another user's file is left to perf script, which acts on it. */
	ADD_WORDS(&child, "perf", "evlist", "--force", "-i", view->recording);
	if (view->plain)
		ADD_WORDS(&child, "-v");
	if (child_start(&child))
		return -1;
	while (getline(&line, &size, child.output) > 0) {
		line[strcspn(line, "\n")] = '\0';
		if (*line && *line != '#')
			strings_add(&lines, line);
	}
	if (child_finish(&child, view))
		return -1;
	if (view->plain && take_plain_events(view, profile, &lines))
		return -1;
	for (size_t i = 0; !view->plain && i < lines.count; i++)
		profile_add_event(profile, lines.items[i]);
	profile_join_pmus(profile, view->event);
	return 0;
}

/* This setting turns perf script's call chains round, and no option overrides it. */
static int ask_for_order(struct profile *profile)
{
	struct child child __cleanup(child_free) = {};
	char line[64];

	ADD_WORDS(&child, "perf", "config", "call-graph.order");
	if (child_start(&child))
		return -1;
	profile->callers_first = fgets(line, sizeof(line), child.output) && strstr(line, "=caller");
	child_wait(&child);
	return 0;
}

static char *time_range(const struct kept_window *window)
{
	return xformat("%" PRIu64 ".%09" PRIu64 ",%" PRIu64 ".%09" PRIu64,
		       window->start_ns / NS_PER_SECOND, window->start_ns % NS_PER_SECOND,
		       window->end_ns / NS_PER_SECOND, window->end_ns % NS_PER_SECOND);
}

static void warn_of_plain_gaps(const struct view *view, const struct profile *profile)
{
	struct tally tally = {};

	/* perf says so too, but not on the page, where a loss looks like an idle time. */
	if (!tally_add(&tally, view->recording) && tally.lost_records)
		diag_warn("the recording lost %" PRIu64
			  " record%s, so busy times have too few samples\n"
			  "  record again with a lower -F or a larger -m",
			  tally.lost_records, plural(tally.lost_records));
	if (!profile->nodes.count && tally.samples && *view->script_options)
		diag_warn("perf script shows no samples of '%s'\n  check its options, after --",
			  view->recording);
	else if (!profile->nodes.count)
		diag_warn(
			"perf finds no samples in '%s'\n"
			"  record for longer or with a higher -F; if it was gated, check that the gate opened",
			view->recording);
	else if (!profile->has_call_graphs)
		diag_warn(
			"'%s' has no call graphs, so functions are shown without their callers\n"
			"  record with -g, or with --call-graph dwarf for code without frame pointers",
			view->recording);
}

/* perf takes this option only before its subcommand. Returns its value, or NULL. */
static const char *take_cache_option(char *const *options, struct strings *others)
{
	const char *directory = NULL;

	for (; *options; options++) {
		if (!strcmp(*options, CACHE_OPTION) && options[1])
			directory = *++options;
		else if (text_after(*options, CACHE_OPTION "="))
			directory = text_after(*options, CACHE_OPTION "=");
		else
			strings_add(others, *options);
	}
	return directory;
}

int ask_perf_for_stacks(const struct view *view, struct profile *profile)
{
	struct child child __cleanup(child_free) = {};
	struct strings options __cleanup(strings_free) = {};
	const char *cache = take_cache_option(view->script_options, &options);
	size_t skipped;

	if (!view->plain && !view->count)
		return 0;
	ADD_WORDS(&child, "perf");
	if (cache)
		ADD_WORDS(&child, CACHE_OPTION, cache);
	ADD_WORDS(&child, "script", "-i", view->recording, "--ns", "-F",
		  profile->untimed ? SCRIPT_FIELDS_UNTIMED : SCRIPT_FIELDS);
	/* Or perf would refuse another user's file, even to root. */
	if (ownership_is_trusted(view->recording))
		ADD_WORDS(&child, "--force");
	if (profile->has_blocked)
		ADD_WORDS(&child, "--show-switch-events");
	/* This spares perf the unwinding of the other windows. */
	if (view->count == 1) {
		ADD_WORDS(&child, "--time");
		strings_take(&child.argv, time_range(view_window(view, 0)));
	}
	if (options.count)
		add_words(&child, (const char *const *)options.items);
	if (ask_for_order(profile) || child_start(&child))
		return -1;
	if (view->plain)
		skipped = profile_read_plain(profile, child.output);
	else if (profile->baseline)
		skipped = profile_read_apart(profile, child.output, view->file.windows.items,
					     view->count, view->typical_count);
	else
		skipped =
			profile_read(profile, child.output, view->file.windows.items, view->count);
	if (child_finish(&child, view))
		return -1;
	if (skipped)
		diag_warn("%zu line%s from perf script made no sense, so stacks may be missing\n"
			  "  give perf script no option that changes its fields",
			  skipped, plural(skipped));
	binaries_warn(view->recording, &profile->files, cache);
	if (view->plain)
		warn_of_plain_gaps(view, profile);
	return 0;
}

static char *shell_quote(const char *word)
{
	char *quoted = xzalloc(4 * strlen(word) + sizeof("$''")), *at = quoted;
	bool plain = true, printable = !text_find_invalid_utf8(word, strlen(word));

	for (const char *c = word; *c; c++) {
		plain &= isalnum((unsigned char)*c) || strchr("_-+./:,@", *c);
		printable &= !iscntrl((unsigned char)*c);
	}
	if (plain)
		return memcpy(quoted, word, strlen(word) + 1);
	at = stpcpy(at, printable ? "'" : "$'");
	for (; *word; word++) {
		if (!printable && (!isprint((unsigned char)*word) || strchr("'\\", *word)))
			at += sprintf(at, "\\%03o", (unsigned char)*word);
		else if (*word == '\'')
			at = stpcpy(at, "'\\''");
		else
			*at++ = *word;
	}
	*at = '\'';
	return quoted;
}

char *perf_report_command(const char *recording, const struct kept_window *window)
{
	char *path __free = shell_quote(recording);
	char *range __free = window ? time_range(window) : NULL;

	if (!window)
		return xformat("perf report -i %s", path);
	if (window->everyone)
		return xformat("perf report -i %s --time %s", path, range);
	/* By default perf merges threads of one name first, and only then applies --tid. */
	return xformat("perf report -i %s --time %s --tid %d --sort pid,dso,sym", path, range,
		       window->tid);
}
