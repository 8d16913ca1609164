/* SPDX-License-Identifier: GPL-2.0-only */
/* The user's options for perf, and ours. Functions that fail have told the user why. */
#ifndef PERFGATE_PERF_PERF_ARGS_H
#define PERFGATE_PERF_PERF_ARGS_H

#include "util/child_wait.h"
#include "util/target.h"
#include "perf/perf_options.h"

struct perf_args {
	char *perf;
	/* Empty until an uncommon option is met. */
	struct perf_options known;
	/* The options that go on to perf. The second list has those that make it write several files. */
	struct strings passed, file_layout;
	/* -C, which -p and -t override. */
	struct strings cpu_choice;
	/* Every -e, for messages. */
	char *events;
	const char *output;
	/* --buildid-dir, or NULL. */
	const char *cache_directory;
	struct ints pids, tids;
	long delay_ms;
	/* -D -1 and --control, which perfgate serves itself. */
	bool starts_disabled;
	const char *control;
	bool all_cpus, some_cpus, cgroups;
	bool has_rate, counts_each_hit;
	bool inherit_set, inherit, per_thread;
	/* perf adds a timestamp to the name of each file that it finishes. */
	bool renames_output;
	bool takes_usr2;
};

/* Find perf. */
int perf_args_init(struct perf_args *args);
/* Fail if it is broken or too old. This may run it, so a recording asks only after a failure. */
int perf_args_check_perf(const struct perf_args *args, struct wait_rules *rules);
void perf_args_free(struct perf_args *args);

/*
 * Take the option at @argv[0] with its value. Returns the number of words taken,
 * or -1. @suggestion comes primed with the caller's own options.
 */
int perf_args_take(struct perf_args *args, char *const *argv, struct suggestion *suggestion);

/* Whom the options select, leaving out any command. */
void perf_args_target(const struct perf_args *args, struct target *target);

/* perf's command line. */
void perf_args_build(const struct perf_args *args, const struct target *target, const char *output,
		     struct strings *argv);

#endif
