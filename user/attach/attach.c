// SPDX-License-Identifier: GPL-2.0-only
/* An attached gate from its start to its account. */
#include <inttypes.h>
#include <poll.h>

#include "attach/attach.h"
#include "attach/watch.h"
#include "engine/event.h"
#include "gating/name.h"
#include "perf/descriptors.h"
#include "perfdata/output.h"
#include "gating/requests.h"
#include "util/signals.h"
#include "util/diag.h"

#define PROMISED_MS 100

struct attachment {
	const struct gate_options *options;
	char *name;
	struct profiler profiler;
	/* The events that the gate is planned from. */
	struct scan first;
	struct subjects subjects;
	struct triggers triggers;
	struct signals signals;
	int listener;
	struct gate *gate;
	struct binding binding;
	struct watch watch;
	struct overhead overhead;
};

/* A gate's programs are built for whom it records, so a bare one has to find that out. */
static int survey(struct attachment *attachment, struct gate *scout)
{
	event_prepare_listing(scout);
	if (gate_load(scout) || profiler_scan(&attachment->profiler, scout, &attachment->first))
		return -1;
	if (!attachment->first.count)
		return fail(
			"%s has no sampling event open, so there is nothing to gate\n"
			"  give the id of the profiler, not of its target, once it has begun to sample",
			attachment->profiler.name);
	if (!has_triggers(&attachment->options->triggers))
		return 0;
	if (profiler_borrow(&attachment->profiler, scout, &attachment->first))
		return -1;
	return subjects_find(&attachment->subjects, scout, &attachment->first);
}

/* Check the request and find the spans, with no effect on the profiler or its target. */
static int plan(struct attachment *attachment, pid_t pid)
{
	const struct gate_options *options = attachment->options;
	struct gate *scout;
	int error;

	if (profiler_open(&attachment->profiler, pid))
		return -1;
	if (options->summary && !options->dry_run && output_check_writable(options->summary, false))
		return -1;
	descriptors_raise_limit();
	scout = gate_open(&(struct gate_config){}, &(struct target){});
	error = scout ? survey(attachment, scout) : -1;
	scan_let_go(&attachment->first);
	gate_free(scout);
	if (error)
		return -1;
	return triggers_plan(&attachment->triggers, &options->triggers,
			     &attachment->subjects.target);
}

static int start(struct attachment *attachment)
{
	const struct gate_options *options = attachment->options;
	struct gate_config config = {
		.triggered = attachment->triggers.kinds,
		.scope_all = options->scope_all,
		.off = options->off,
	};
	struct gate *gate;

	if (signals_catch(&attachment->signals))
		return -1;
	attachment->listener = gate_name_claim(&attachment->name);
	if (attachment->listener < 0)
		return -1;
	gate = subjects_open_gate(&attachment->subjects, &config);
	attachment->gate = gate;
	if (!gate || triggers_configure(&attachment->triggers, gate) || gate_load(gate) ||
	    binding_init(&attachment->binding, gate, options->engine))
		return -1;
	/* Meet any refusal before the target has been probed. */
	if (watch_check(&attachment->watch, &attachment->first) ||
	    subjects_probe(&attachment->subjects) ||
	    overhead_begin(&attachment->overhead, gate, &attachment->triggers,
			   options->max_overhead))
		return -1;
	gate_arm(gate, true);
	if (watch_update(&attachment->watch))
		return -1;
	diag_note("gating %zu event%s of %s; Ctrl-C ends that", attachment->watch.bound.count,
		  plural(attachment->watch.bound.count), attachment->profiler.name);
	if (options->off)
		diag_note("the switch is off; 'perfgate on %s' turns it on", attachment->name);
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

/* Serve until something ends the gate. */
static int supervise(struct attachment *attachment)
{
	const struct gate_options *options = attachment->options;
	uint64_t end_at = options->duration_ns ? monotonic_ns() + options->duration_ns : NEVER;
	struct watch *watch = &attachment->watch;
	struct request_context context = {
		.name = attachment->name,
		.output = attachment->profiler.name,
		.scope_all = options->scope_all,
		.binding = &attachment->binding,
	};

	for (;;) {
		enum {
			SIGNALS,
			REQUESTS,
			PROFILER_ENDED
		};
		struct pollfd fds[] = {
			[SIGNALS] = { attachment->signals.fd, POLLIN, 0 },
			[REQUESTS] = { attachment->listener, POLLIN, 0 },
			[PROFILER_ENDED] = { attachment->profiler.pidfd, POLLIN, 0 },
		};
		uint64_t scan_at = watch->scanned_at + WATCH_INTERVAL_NS;
		bool ends;

		poll(fds, ARRAY_SIZE(fds), ms_until(MIN(scan_at, end_at)));
		if (fds[PROFILER_ENDED].revents) {
			diag_note("%s has exited", attachment->profiler.name);
			return 0;
		}
		ends = told_to_end(&attachment->signals) || !ms_until(end_at) ||
		       overhead_tick(&attachment->overhead);
		/* The account, and whoever asks, must know of every event that is open by now. */
		if ((ends || fds[REQUESTS].revents || !ms_until(scan_at)) && watch_update(watch))
			return -1;
		if (ends)
			return 0;
		if (fds[REQUESTS].revents)
			gate_name_serve(attachment->listener, requests_answer, &context);
	}
}

static int finish(struct attachment *attachment, bool failed)
{
	struct account account = { .uncounted = true, .ungated = &attachment->watch.ungated };
	uint64_t longest_ms = ms_rounded_up(account.ungated->longest_ns);
	const char *summary = attachment->options->summary;

	close_fd(&attachment->listener);
	watch_end(&attachment->watch);
	gate_arm(attachment->gate, false);
	account.overhead = overhead_end(&attachment->overhead, 0);
	if (failed)
		diag_warn("the gate ended early, for the reason above: %s sees everything again",
			  attachment->profiler.name);
	if (longest_ms > PROMISED_MS)
		diag_warn(
			"the profile may include samples from outside: an event took up to %" PRIu64
			" ms to be bound\n  perfgate was stopped or short of CPU, or the events are very many",
			longest_ms);
	account_close(&account, &attachment->binding, &attachment->triggers);
	account_print(&account);
	if (summary && account_write_summary(&account, summary))
		return -1;
	return failed ? -1 : 0;
}

static void attachment_free(struct attachment *attachment)
{
	close_fd(&attachment->listener);
	watch_end(&attachment->watch);
	overhead_free(&attachment->overhead);
	binding_free(&attachment->binding);
	gate_free(attachment->gate);
	triggers_free(&attachment->triggers);
	close_fd(&attachment->signals.fd);
	target_free(&attachment->subjects.target);
	scan_free(&attachment->first);
	profiler_close(&attachment->profiler);
	free(attachment->name);
}

int attach_run(const struct gate_options *options, pid_t pid)
{
	struct attachment attachment __cleanup(attachment_free) = {
		.options = options,
		.name = options->name ? xstrdup(options->name) : NULL,
		.profiler.pidfd = -1,
		.subjects = { .profiler = &attachment.profiler, .triggers = &attachment.triggers },
		.signals.fd = -1,
		.listener = -1,
		.watch = { .subjects = &attachment.subjects, .binding = &attachment.binding },
	};

	if (plan(&attachment, pid))
		return -1;
	if (options->dry_run) {
		triggers_describe(&attachment.triggers, stdout);
		return 0;
	}
	if (start(&attachment))
		return -1;
	return finish(&attachment, supervise(&attachment));
}
