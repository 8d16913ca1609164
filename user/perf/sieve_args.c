// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "gate/bpf_support.h"
#include "perf/query.h"
#include "perf/sieve_args.h"
#include "util/diag.h"

#define MOST_BUFFER_KB 8192
#define LEAST_BUFFER_KB 512
#define ALL_BUFFERS_KB 65536

/* Is @word the option @name, with a value or without? */
static bool is_option(const char *word, const char *name)
{
	const char *rest = text_after(word, name);

	return rest && (!*rest || *rest == '=');
}

static bool has_option(const struct strings *words, const char *name)
{
	for (size_t i = 0; i < words->count; i++)
		if (is_option(words->items[i], name))
			return true;
	return false;
}

static const char *why_unusable(const char *word)
{
	static const char *const refusals[][2] = {
		{ "--compression-level", "the samples must be read to be sorted into windows" },
		{ "--overwrite", "the samples must arrive while their window is known" },
		{ "--mmap-flush", "the samples must arrive while their window is known" },
		{ "--aio", "perf cannot use it on a pipe" },
		{ "--tail-synthesize", "the file must be whole at every moment" },
		{ "--max-size", "perf would count the samples that are then dropped" },
		{ "--no-timestamp", "a sample's time decides its window" },
		{ "--no-switch-events", "they give each window's time off the CPU" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++)
		if (is_option(word, refusals[i][0]))
			return refusals[i][1];
	/* The blocked stacks would inherit the flag, and perf would look for branches that they lack. */
	if (is_option(word, "--branch-filter") && strcasestr(word, "stack"))
		return "perf could not read the blocked stacks, as it can with --call-graph lbr";
	if (is_option(word, "--clockid")) {
		const char *clock = word + strlen("--clockid=");

		clock += strncasecmp(clock, "CLOCK_", strlen("CLOCK_")) ? 0 : strlen("CLOCK_");
		if (strcasecmp(clock, "mono") != 0 && strcasecmp(clock, "monotonic") != 0 &&
		    strcmp(clock, "1") != 0)
			return "windows are timed by the monotonic clock";
	}
	return NULL;
}

/* Of all that perf record reads there, only this and deferred call chains do harm. */
static int check_configuration(const struct perf_args *args, const char *cause)
{
	char *aio __free = NULL;

	if (!has_option(&args->passed, "--no-aio") &&
	    perf_query_config(args->perf, "record.aio", &aio))
		return -1;
	if (!aio)
		return 0;
	return fail("%s cannot work with record.aio in perf's configuration: %s\n"
		    "  add --no-aio, or take the line out of ~/.perfconfig or /etc/perfconfig",
		    cause, why_unusable("--aio"));
}

int sieve_args_check(const struct perf_args *args, const char *cause)
{
	int cgroups = 0;

	if (args->file_layout.count)
		return fail(
			"%s cannot work with %s: it writes one ordinary file\n  leave one of them out",
			cause, args->file_layout.items[0]);
	for (size_t i = 0; i < args->passed.count; i++) {
		const char *word = args->passed.items[i], *reason = why_unusable(word);

		if (is_option(word, "--cgroup"))
			cgroups += strchr(word, ',') ? 2 : 1;
		if (cgroups > 1)
			return fail(
				"%s takes one cgroup, for every event\n  name the cgroups' parent",
				cause);
		if (reason)
			return fail("%s cannot work with %s: %s\n  leave one of them out", cause,
				    word, reason);
	}
	return check_configuration(args, cause);
}

/* The last of @on and @off among @words decides, and @otherwise if there is neither. */
static bool is_on(const struct strings *words, const char *on, const char *off, bool otherwise)
{
	for (size_t i = words->count; i--;)
		if (!strcmp(words->items[i], on) || !strcmp(words->items[i], off))
			return !strcmp(words->items[i], on);
	return otherwise;
}

int sieve_args_build_ids(const struct perf_args *args, struct build_id_plan *plan)
{
	const struct strings *words = &args->passed;
	char *setting __free = NULL;

	if (perf_query_config(args->perf, "record.build-id", &setting))
		return -1;
	*plan = (struct build_id_plan){
		.listed = is_on(words, "--buildid", "--no-buildid",
				strcmp(setting ?: "", "skip") != 0),
		.cache_all = is_on(words, "--buildid-all", "--no-buildid-all", false),
	};
	plan->cached = plan->listed && is_on(words, "--buildid-cache", "--no-buildid-cache",
					     strcmp(setting ?: "", "no-cache") != 0);
	return plan->cached ? perf_cache_find(&plan->cache, args->perf, args->cache_directory) : 0;
}

static bool samples_switches(const char *events)
{
	char *copy __free = xstrdup(events ?: "");
	char *rest = copy, *word;

	while ((word = strsep(&rest, ",/:{}")))
		if (!strcmp(word, "cs") || !strcmp(word, "context-switches"))
			return true;
	return false;
}

/* Other profilers may have used up the user's kernel.perf_event_mlock_kb, so leave that out. */
static long lockable_kb(void)
{
	struct rlimit limit = {};

	if (has_capability(CAP_IPC_LOCK))
		return LONG_MAX;
	getrlimit(RLIMIT_MEMLOCK, &limit);
	return (long)(limit.rlim_cur / 1024);
}

/* perf's own 512 KB holds 6 ms of DWARF stacks at 10 kHz, and it now shares the CPUs with the sieve. */
static void add_buffer_option(struct strings *argv)
{
	long cpus = sysconf(_SC_NPROCESSORS_ONLN), header = sysconf(_SC_PAGESIZE) / 1024;
	long most = MIN(ALL_BUFFERS_KB / cpus, lockable_kb() / cpus - header);
	long size = MOST_BUFFER_KB;

	while (size > LEAST_BUFFER_KB && size > most)
		size /= 2;
	if (size > LEAST_BUFFER_KB)
		strings_take(argv, xformat("--mmap-pages=%ldK", size));
}

/* *@mode, to be freed, is how perf is to record call graphs, or NULL for frame pointers. */
static int find_call_graph_mode(const struct perf_args *args, char **mode)
{
	for (size_t i = args->passed.count; i--;) {
		const char *value = text_after(args->passed.items[i], "--call-graph=");

		if (value) {
			*mode = xstrdup(value);
			return 0;
		}
	}
	return perf_query_config(args->perf, "call-graph.record-mode", mode);
}

/*
 * The option for the event that samples blocked stacks, to be freed; or NULL. perf asks every event
 * for the branch records that the user wants, and the kernel refuses a software event that has them.
 */
static char *blocked_event_option(const struct perf_args *args)
{
	bool branches = has_option(&args->passed, "--branch-any") ||
			has_option(&args->passed, "--branch-filter");
	char *mode __free = NULL;

	if (find_call_graph_mode(args, &mode))
		return NULL;
	return xformat("--event=context-switches/period=1%s%s/",
		       mode && text_after(mode, "lbr") ? ",call-graph=fp" : "",
		       branches ? ",branch_type=no" : "");
}

int sieve_args_add(struct perf_args *args)
{
	char *blocked __free = blocked_event_option(args);
	struct strings typed __cleanup(strings_free) = {};
	struct strings *passed = &typed, *argv = &args->passed;
	const char *cgroup = NULL;

	if (!blocked)
		return -1;
	typed = *argv;
	*argv = (struct strings){};
	if (!has_option(passed, "--mmap-pages") && !args->per_thread)
		add_buffer_option(argv);
	/* samply cannot read a switch record without its CPU. */
	strings_add(argv, "--sample-cpu");
	if (!has_option(passed, "-g") && !has_option(passed, "--call-graph"))
		strings_add(argv, "-g");
	for (size_t i = 0; i < passed->count; i++) {
		if (is_option(passed->items[i], "--cgroup"))
			cgroup = passed->items[i];
		else
			strings_add(argv, passed->items[i]);
	}
	if (!samples_switches(args->events))
		strings_add(argv, blocked);
	/* It applies to the events before it. */
	if (cgroup)
		strings_add(argv, cgroup);
	strings_add(argv, "--clockid=mono");
	strings_add(argv, "--timestamp");
	strings_add(argv, "--switch-events");
	return 0;
}
