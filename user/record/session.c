// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <unistd.h>

#include "engine/event.h"
#include "gate/tasks.h"
#include "perf/descriptors.h"
#include "perfdata/output.h"
#include "perfdata/replace.h"
#include "record/session.h"
#include "util/deadline.h"
#include "util/diag.h"

/* How often perf is started on a target's own tasks, if the user insists on those. */
#define MAX_TRIES 5

static bool has_running_target(const struct record_config *config)
{
	return config->perf.pids.count || config->perf.tids.count;
}

static int check_ids(const struct ints *ids, bool whole_process)
{
	const char *noun = whole_process ? "process" : "thread";

	for (size_t i = 0; i < ids->count; i++) {
		char *group __free = process_status(ids->items[i], "Tgid");

		if (!group)
			return fail(
				"there is no %s %d\n  ps shows the ids of those that are running",
				noun, ids->items[i]);
		if (strtol(group, NULL, 10) == getpid())
			return fail("%s %d is perfgate itself\n  give the id of another", noun,
				    ids->items[i]);
		if (whole_process && process_has_ended(ids->items[i]))
			diag_warn(
				"the main thread of process %d has exited, so perf cannot read its mappings\n"
				"  samples will have addresses, but no names or DWARF stacks; start it under perfgate",
				ids->items[i]);
		if (whole_process && strtol(group, NULL, 10) != ids->items[i])
			return fail("%d is a thread of process %s\n  use -p %s, or -t %d",
				    ids->items[i], group, group, ids->items[i]);
	}
	return 0;
}

static int check_request(const struct record_config *config, const struct target *target)
{
	const char *output = config->perf.output;

	if (!config->command && !has_running_target(config) && !target->system_wide)
		return fail("nothing to record\n  give a command after --, or -p PID, or -a");
	if (target->pids.count && target->tids.count)
		return fail("perf cannot take both -p and -t\n  give one of them");
	if (sampling_check(config->sampling, &config->perf, target) ||
	    check_ids(&target->roots, true) || check_ids(&target->tids, false))
		return -1;
	if (!strcmp(output, "-") && config->command)
		return fail("-o - would mix perf's data with the command's output\n  name a file");
	return 0;
}

static int check_outputs(const struct record_config *config)
{
	const char *output = config->perf.output, *summary = config->gate.summary;

	if (strcmp(output, "-") != 0 && output_check_writable(output, true))
		return -1;
	if (summary && output_same_file(summary, output))
		return fail("--summary and perf would both write %s\n  choose another name",
			    summary);
	return summary ? output_check_writable(summary, false) : 0;
}

static bool must_be_per_task(const struct record_config *config)
{
	return config->sampling == SAMPLING_PER_TASK || config->perf.per_thread;
}

/* Look at a running target again. The probes depend on the choice as much as perf does. */
static void choose_sampling(struct session *session)
{
	struct target *target = &session->target;

	target_refresh(target);
	if (target->per_cpu || must_be_per_task(session->config))
		return;
	session->why_per_cpu = sampling_why_per_cpu(&session->config->perf, target);
	target->per_cpu = session->why_per_cpu;
}

static int admit_target(struct gating_client *client, struct gating *gating)
{
	struct session *session = container_of(client, struct session, client);
	struct target *target = &session->target;

	if (has_running_target(session->config)) {
		choose_sampling(session);
		return gate_admit(gating_gate(gating), target);
	}
	if (!session->command.pid)
		return 0;
	if (!target->system_wide)
		list_add(&target->pids, session->command.pid);
	return gate_set_role(gating_gate(gating), session->command.pid, ROLE_STARTING);
}

int session_plan(struct session *session, struct record_config *config)
{
	const struct sink_ops *sink = config->gate.windows ? &sieve_sink : &file_sink;

	*session = (struct session){
		.config = config,
		.signals.fd = -1,
		.wait_rules = WAIT_RULES_DEFAULT,
		.output_claim = -1,
		.command = { .pidfd = -1, .channel = -1 },
		.protocol = { .channel = CHANNEL_NONE,
			      .all_disabled = config->perf.starts_disabled },
		.client = { .purpose = FOR_RECORDING,
			    .output = config->perf.output,
			    .admit = admit_target },
		.enable_at = NEVER,
	};
	if (config->perf.control && channel_open(&session->protocol.channel, config->perf.control))
		return EXIT_FAILED;
	perf_args_target(&config->perf, &session->target);
	if (check_request(config, &session->target))
		return EXIT_FAILED;
	session->target.per_cpu =
		config->sampling == SAMPLING_PER_CPU && !session->target.system_wide;
	session->client.selects_tasks = session->target.per_cpu || has_running_target(config);
	session->sink = sink->create(config);
	if (!session->sink || (!config->gate.dry_run && check_outputs(config)))
		return EXIT_FAILED;
	if (config->command) {
		int status = command_find(config->command[0], &session->program);

		if (status)
			return status;
		if (!has_running_target(config)) {
			session->target.program = session->program;
			session->target.argv = config->command;
		}
	}
	config->gate.off |= config->perf.starts_disabled;
	session->gating = gating_plan(&config->gate, &session->target, &session->client);
	return session->gating ? 0 : EXIT_FAILED;
}

static int bind_events(struct session *session)
{
	struct binding *binding = gating_binding(session->gating);
	const char *names = session->config->perf.events ?: "the default event";
	struct ints events __cleanup(ints_close) = {};
	bool unwinds_early = false;

	if (perf_borrow_events(session->perf, &events))
		return -1;
	for (size_t i = 0; i < events.count; i++) {
		struct event_facts event;

		if (event_inspect(binding->gate, events.items[i], &event))
			return -1;
		if (!event_samples(&event))
			continue;
		if ((binding_needs_filter(binding) &&
		     event_check_for_walks(&event, binding->gate, names)) ||
		    event_check(&event, binding->engine, names) ||
		    gate_cover(binding->gate, &event) || binding_add(binding, events.items[i]))
			return -1;
		take_fd(&events.items[i]);
		event_tell_probes(&event, binding->gate);
		unwinds_early |= event_unwinds_early(&event);
	}
	if (!binding->events.count)
		return fail("perf opened no sampling event, so there is nothing to gate\n"
			    "  choose one with -e, and leave out -n");
	if (unwinds_early)
		event_warn_of_unwinding();
	return 0;
}

int session_enable(struct session *session)
{
	session->enable_at = NEVER;
	return perf_enable(session->perf) || gating_arm(session->gating) ? EXIT_FAILED : 0;
}

static int start_perf(struct session *session, struct replacement *replacement)
{
	struct sink *sink = session->sink;

	if (replacement_begin(replacement, session->config->perf.output))
		return -1;
	session->perf =
		sink->ops->start(sink, session->gating, &session->target, &session->wait_rules);
	if (!session->perf || gating_load_tables(session->gating))
		return -1;
	return perf_await_start(session->perf);
}

static int check_start(struct session *session)
{
	if (perf_failed_to_start(session->perf) &&
	    perf_args_check_perf(&session->config->perf, &session->wait_rules))
		return -1;
	return perf_check_start(session->perf);
}

static void cancel_perf(struct session *session, struct replacement *replacement)
{
	perf_free(session->perf);
	session->perf = NULL;
	binding_cancel(gating_binding(session->gating));
	session->sink->ops->cancel(session->sink);
	replacement_abort(replacement);
}

static int start_and_bind(struct session *session, struct replacement *replacement)
{
	return start_perf(session, replacement) ?: check_start(session) ?: bind_events(session);
}

/*
 * A task born between a listing and the opening gets no probes or no event, and one born between
 * that and the binding gets no filter. perf can also fail if a task that it has listed ends.
 * Returns 0 if none of that has happened, 1 with no perf running if it may have, or -1.
 */
static int try_per_task(struct session *session, struct replacement *replacement)
{
	struct gate *gate = gating_gate(session->gating);
	const struct ints *listed = &session->target_watch.threads;
	bool may_grow = session->target.follow_children;
	uint64_t births = gate_births(gate);
	int changed;

	choose_sampling(session);
	if (session->target.per_cpu)
		return 1;
	if (session->target.pids.count > MAX_TARGETS / 2)
		return fail("the target and its descendants are more than %d processes\n"
			    "  leave out --sampling per-task, or leave the descendants out with -i",
			    MAX_TARGETS / 2);
	target_watch_begin(&session->target_watch, &session->target);
	if (gating_probe_again(session->gating) || start_perf(session, replacement))
		return -1;
	changed = gate_births(gate) != births ||
		  (perf_failed_to_start(session->perf) && process_count_ended(listed));
	if (!changed && (check_start(session) || bind_events(session)))
		return -1;
	if (!changed && may_grow)
		changed = gate_target_grew(gate, births);
	if (changed > 0)
		cancel_perf(session, replacement);
	return changed;
}

static int start_on_running_target(struct session *session, struct replacement *replacement)
{
	const struct record_config *config = session->config;

	for (int tries = 0; must_be_per_task(config) && tries < MAX_TRIES; tries++) {
		int outcome = try_per_task(session, replacement);

		if (outcome <= 0)
			return outcome;
	}
	if (must_be_per_task(config))
		return fail(
			"the target started or ended a task during each of %d starts of perf, and such a task could escape the gate\n"
			"  leave out %s, or leave new tasks out with -i",
			MAX_TRIES,
			config->perf.per_thread ? "--per-thread" : "--sampling per-task");
	if (!session->target.per_cpu) {
		int outcome = try_per_task(session, replacement);

		if (outcome <= 0)
			return outcome;
		session->why_per_cpu = session->why_per_cpu ?: "the target starts or ends tasks";
		session->target.per_cpu = true;
	}
	target_watch_begin(&session->target_watch, &session->target);
	return gating_probe_again(session->gating) ?: start_and_bind(session, replacement);
}

static int start_recording(struct session *session, struct replacement *replacement)
{
	if ((has_running_target(session->config) ? start_on_running_target(session, replacement)
						 : start_and_bind(session, replacement)) ||
	    perf_park_fds(session->perf, gate_held(gating_gate(session->gating))) ||
	    session->sink->ops->begin(session->sink))
		return EXIT_FAILED;
	if (session->target.per_cpu && gate_settings(gating_gate(session->gating))->has_probes)
		diag_note(
			"sampling is per-cpu, so other processes that run the probed code take its traps too\n"
			"  --under needs no probe; from Linux 6.12 on, --sampling per-task confines them");
	if (!session->config->perf.delay_ms)
		return session_enable(session);
	session->enable_at = monotonic_ns() + session->config->perf.delay_ms * NS_PER_MS;
	return 0;
}

static int release_command(struct session *session)
{
	const struct gate *gate = gating_gate(session->gating);
	int word = gate_settings(gate)->app_direct ? gate_word_map(gate) : -1;

	return command_release(&session->command, word, gate_token(gate));
}

int session_start(struct session *session)
{
	char *const *command = session->config->command;
	struct replacement replacement = {};
	int status;

	if (signals_catch(&session->signals))
		return EXIT_FAILED;
	session->wait_rules.signal_fd = session->signals.fd;
	/* First, so that the command inherits none of the gate's descriptors. */
	if (command &&
	    command_fork(&session->command, command, &session->config->user, &session->signals))
		return EXIT_FAILED;
	descriptors_raise_limit();
	if (gating_start(session->gating) ||
	    output_claim(session->config->perf.output, &session->output_claim))
		return EXIT_FAILED;
	status = start_recording(session, &replacement) ?: release_command(session);
	if (status)
		cancel_perf(session, &replacement);
	else
		replacement_commit(&replacement);
	return status;
}

void session_dismantle(struct session *session)
{
	perf_free(session->perf);
	session->perf = NULL;
	gating_free(session->gating);
	session->gating = NULL;
	close_fd(&session->output_claim);
}

void session_free(struct session *session)
{
	session_dismantle(session);
	if (session->sink)
		account_free(&session->sink->account);
	free(session->sink);
	command_free(&session->command);
	channel_close(&session->protocol.channel);
	close_fd(&session->signals.fd);
	target_watch_free(&session->target_watch);
	target_free(&session->target);
	free(session->program);
}
