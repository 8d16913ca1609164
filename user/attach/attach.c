// SPDX-License-Identifier: GPL-2.0-only
/* An attached gate from its start to its account. */
#include <inttypes.h>

#include "attach/attach.h"
#include "attach/watch.h"
#include "perf/descriptors.h"
#include "perfdata/output.h"
#include "util/diag.h"
#include "util/signals.h"
#include "util/text.h"

#define PROMISED_MS 100

enum {
	SIGNALS,
	PROFILER_ENDED,
};

struct attachment {
	const struct gating_options *options;
	struct profiler profiler;
	/* The events that the gate is planned from. */
	struct scan first;
	struct subjects subjects;
	struct signals signals;
	struct gating_client client;
	struct gating *gating;
	struct watch watch;
};

static int find_subjects(struct attachment *attachment, const struct gate *scout)
{
	if (profiler_scan(&attachment->profiler, scout, &attachment->first))
		return -1;
	if (!attachment->first.count)
		return fail(
			"%s has no sampling event open, so there is nothing to gate\n"
			"  give the id of the profiler, not of its target, once it has begun to sample",
			attachment->profiler.name);
	if (!attachment->subjects.triggered && !attachment->options->predicates.count)
		return 0;
	if (profiler_borrow(&attachment->profiler, scout, &attachment->first))
		return -1;
	return subjects_find(&attachment->subjects, scout, &attachment->first);
}

/* A gate's programs are built for whom it records, so a bare gate has to find that out first. */
static int look_at_profiler(struct attachment *attachment)
{
	struct gating_client client = { .purpose = FOR_TRYING, .lists_events = true };
	const struct gating_options bare = {};
	const struct target nobody = {};
	struct gating *scout = gating_plan(&bare, &nobody, &client);
	int error = gating_start(scout) ?: find_subjects(attachment, gating_gate(scout));

	scan_let_go(&attachment->first);
	gating_free(scout);
	return error;
}

/* Check the request and find the spans, with no effect on the profiler or its target. */
static int plan(struct attachment *attachment, pid_t pid)
{
	const struct gating_options *options = attachment->options;

	if (profiler_open(&attachment->profiler, pid))
		return -1;
	if (options->summary && !options->dry_run && output_check_writable(options->summary, false))
		return -1;
	descriptors_raise_limit();
	if (look_at_profiler(attachment))
		return -1;
	attachment->client.output = attachment->profiler.name;
	attachment->gating =
		gating_plan(options, &attachment->subjects.target, &attachment->client);
	if (!attachment->gating)
		return -1;
	attachment->subjects.gating = attachment->gating;
	attachment->watch.binding = gating_binding(attachment->gating);
	return 0;
}

/* Meet any refusal here, before the target has been probed. */
static int admit(struct gating_client *client, struct gating *gating __maybe_unused)
{
	struct attachment *attachment = container_of(client, struct attachment, client);

	return watch_check(&attachment->watch, &attachment->first)
		       ?: subjects_exclude_profiler(&attachment->subjects);
}

static int start(struct attachment *attachment)
{
	if (signals_catch(&attachment->signals) || gating_start(attachment->gating) ||
	    gating_arm(attachment->gating) || watch_update(&attachment->watch))
		return -1;
	diag_note("gating %zu event%s of %s; Ctrl-C ends that", attachment->watch.bound.count,
		  plural(attachment->watch.bound.count), attachment->profiler.name);
	if (attachment->options->off)
		diag_note("the switch is off; 'perfgate on %s' turns it on",
			  gating_name(attachment->gating));
	return 0;
}

static bool told_to_end(const struct signals *signals)
{
	struct signalfd_siginfo signal;

	while (signals_next(signals, &signal))
		if (signal.ssi_signo != SIGUSR1 && signal.ssi_signo != SIGUSR2)
			return true;
	return false;
}

static uint64_t next_scan(const struct attachment *attachment)
{
	return attachment->watch.scanned_at + WATCH_INTERVAL_NS;
}

static uint64_t watch(struct gating_client *client, struct pollfd *fds)
{
	const struct attachment *attachment = container_of(client, struct attachment, client);

	fds[SIGNALS] = (struct pollfd){ attachment->signals.fd, POLLIN, 0 };
	fds[PROFILER_ENDED] = (struct pollfd){ attachment->profiler.pidfd, POLLIN, 0 };
	return next_scan(attachment);
}

static int serve(struct gating_client *client, const struct pollfd *fds, bool counts_wanted)
{
	struct attachment *attachment = container_of(client, struct attachment, client);
	bool ends;

	if (fds[PROFILER_ENDED].revents) {
		diag_note("%s has exited", attachment->profiler.name);
		return 1;
	}
	ends = told_to_end(&attachment->signals);
	/* The account, and whoever asks, must know of every event that is open by now. */
	if ((ends || counts_wanted || !ms_until(next_scan(attachment))) &&
	    watch_update(&attachment->watch))
		return -1;
	return ends;
}

static void account_for_ungated(struct account *account, const struct ungated *ungated)
{
	uint64_t longest_ms = ms_rounded_up(ungated->longest_ns);
	uint64_t total_ms = ms_rounded_up(ungated->total_ns);

	if (longest_ms > PROMISED_MS)
		diag_warn(
			"the profile may include samples from outside: an event took up to %" PRIu64
			" ms to be bound\n  perfgate was stopped or short of CPU, or the events are very many",
			longest_ms);
	if (ungated->events)
		strings_take(&account->lines,
			     xformat("ungated: %" PRIu64 " later event%s, for at most %" PRIu64
				     " ms each and %" PRIu64 " ms in all",
				     ungated->events, plural(ungated->events), longest_ms,
				     total_ms));
	else
		strings_add(&account->lines, "ungated: 0 ms, as no later event was found");
	account_add_details(account,
			    json_pack("{s:{s:I, s:I, s:I}}", "ungated", "events",
				      (json_int_t)ungated->events, "longest_ms",
				      (json_int_t)longest_ms, "total_ms", (json_int_t)total_ms));
}

static int run_and_finish(struct attachment *attachment)
{
	struct account account __cleanup(account_free) = { .uncounted = true };
	int error = gating_run(attachment->gating);

	watch_end(&attachment->watch);
	if (error)
		diag_warn("the gate ended early, for the reason above: %s sees everything again",
			  attachment->profiler.name);
	account_for_ungated(&account, &attachment->watch.ungated);
	return error | gating_finish(attachment->gating, &account);
}

static void attachment_free(struct attachment *attachment)
{
	watch_end(&attachment->watch);
	gating_free(attachment->gating);
	close_fd(&attachment->signals.fd);
	target_free(&attachment->subjects.target);
	scan_free(&attachment->first);
	profiler_close(&attachment->profiler);
}

int attach_run(const struct gating_options *options, pid_t pid)
{
	struct attachment attachment __cleanup(attachment_free) = {
		.options = options,
		.profiler.pidfd = -1,
		.subjects = { .profiler = &attachment.profiler, .triggered = options->spans.count },
		.signals.fd = -1,
		.client = { .purpose = FOR_ATTACHING,
			    .lists_events = true,
			    .admit = admit,
			    .watch = watch,
			    .serve = serve },
		.watch.subjects = &attachment.subjects,
	};

	if (plan(&attachment, pid))
		return -1;
	if (options->dry_run) {
		gating_describe(attachment.gating, stdout);
		return 0;
	}
	return start(&attachment) ?: run_and_finish(&attachment);
}
