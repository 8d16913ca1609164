/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A gate with all that belongs to it: its triggers and their probes, its engine, its name, and
 * its overhead and account. record, attach and doctor all go through the same steps:
 *
 *   gating_plan, gating_start, gating_arm, gating_run, gating_finish, gating_free
 *
 * Functions that fail return -1 or NULL, and have told the user why.
 */
#ifndef PERFGATE_GATING_GATING_H
#define PERFGATE_GATING_GATING_H

#include <poll.h>

#include "gating/account.h"
#include "gating/options.h"

struct gating;
struct walker;

enum gating_purpose {
	/* Under a perf that perfgate starts. */
	FOR_RECORDING,
	/* Under a profiler that is running already, and that may add events and targets later. */
	FOR_ATTACHING,
	/* Only to look into the kernel or to try a trigger, so it has neither a name nor an engine. */
	FOR_TRYING,
};

/* What a command does for its gating. admit() may be left out, and the other two if it never runs the gate. */
struct gating_client {
	enum gating_purpose purpose;
	/* It will call event_list() or event_list_tasks() on the gate. */
	bool lists_events;
	/* It may put the events on whole CPUs, and leave it to the gate to pick the target's tasks. */
	bool selects_tasks;
	/* Where the samples go, for perfgate status. */
	const char *output;
	/* The gate is loaded and no probe is in yet: say which tasks may open windows, or refuse. */
	int (*admit)(struct gating_client *client, struct gating *gating);
	/* Fill in up to MAX_CLIENT_FDS descriptors to wait for, and return when to wake at the latest. */
	uint64_t (*watch)(struct gating_client *client, struct pollfd *fds);
	/*
	 * After each wait. With @counts_wanted, the gate's counts are about to be read. Returns 0,
	 * 1 to end the gate, or -1.
	 */
	int (*serve)(struct gating_client *client, const struct pollfd *fds, bool counts_wanted);
};

#define MAX_CLIENT_FDS 8

/* Find what the options name, with no effect on the system. The arguments must outlive the result. */
struct gating *gating_plan(const struct gating_options *options, const struct target *target,
			   struct gating_client *client);
/* What --dry-run prints. */
void gating_describe(const struct gating *gating, FILE *out);
/* Claim the name, load the gate, choose the engine, and attach the probes. */
int gating_start(struct gating *gating);
/* For a recording, gating_start() leaves this slow step to be taken while perf starts. */
int gating_load_tables(struct gating *gating);
/* Let windows open, and start counting --duration and the overhead. */
int gating_arm(struct gating *gating);
/* Serve the gate and its client until either ends it. */
int gating_run(struct gating *gating);
/* Give up the name, and let no more windows open. */
void gating_stop(struct gating *gating);
/* Stop if need be; then complete @account, print it and write the summary. */
int gating_finish(struct gating *gating, struct account *account);
/* Once the profiler has let go of the gate. */
void gating_free(struct gating *gating);

/* The socket of the name, which a forked helper must close. */
int gating_name_fd(const struct gating *gating);

/* These are valid from the client's admit() on. */
struct gate *gating_gate(const struct gating *gating);
struct binding *gating_binding(struct gating *gating);
/* NULL without predicates. */
const struct walker *gating_walker(const struct gating *gating);
const char *gating_name(const struct gating *gating);

/* Before arming, bring the probes up to date with the target's tasks and its sampling. */
int gating_probe_again(struct gating *gating);
/* Put the probes into the processes @pids too. */
int gating_probe_more(struct gating *gating, const struct ints *pids);
/* If the target has ended, call this before gating_free(), which then waits for no probe's removal. */
void gating_leave_probes_to_guardian(const struct gating *gating);

#endif
