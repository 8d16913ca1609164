// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <unistd.h>

#include "engine/event.h"
#include "gating/name.h"
#include "perf/descriptors.h"
#include "record/hold.h"
#include "perfdata/output.h"
#include "record/session.h"
#include "util/diag.h"
#include "util/process.h"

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
	if (target->pids.count > MAX_TARGETS / 2)
		return fail(
			"the target and its descendants are more than %d processes\n  record with -a or -G instead, or leave the descendants out with -i",
			MAX_TARGETS / 2);
	if (check_ids(&target->roots, true) || check_ids(&target->tids, false))
		return -1;
	if (!strcmp(output, "-") && config->command)
		return fail("-o - would mix perf's data with the command's output\n  name a file");
	if (slow_check(config))
		return -1;
	if (config->gate.dry_run)
		return 0;
	if (strcmp(output, "-") != 0 && output_check_writable(output, true))
		return -1;
	return config->gate.summary ? account_check_summary(config->gate.summary, output) : 0;
}

int session_plan(struct session *session, const struct record_config *config)
{
	*session = (struct session){
		.config = config,
		.name = config->gate.name ? xstrdup(config->gate.name) : NULL,
		.signals.fd = -1,
		.command = { .pidfd = -1, .channel = -1 },
		.listener = -1,
		.protocol = { .channel = CHANNEL_NONE,
			      .all_disabled = config->perf.starts_disabled },
	};
	if (config->perf.control && channel_open(&session->protocol.channel, config->perf.control))
		return EXIT_FAILED;
	perf_args_target(&config->perf, &session->target);
	if (check_request(config, &session->target))
		return EXIT_FAILED;
	if (config->command) {
		int status = command_find(config->command[0], &session->program);

		if (status)
			return status;
		if (!has_running_target(config))
			session->target.program = session->program;
	}
	return triggers_plan(&session->triggers, &config->gate.triggers, &session->target)
		       ? EXIT_FAILED
		       : 0;
}

static int build_gate(struct session *session)
{
	const struct record_config *config = session->config;
	struct gate_config gate_config = {
		.triggered = session->triggers.kinds,
		.scope_all = config->gate.scope_all,
		.off = config->gate.off || config->perf.starts_disabled,
		.timed = config->gate.windows,
		.slower_than_ns = config->gate.slower_than_ns,
	};
	struct target *target = &session->target;

	session->gate = gate_open(&gate_config, target);
	if (!session->gate)
		return -1;
	if (triggers_configure(&session->triggers, session->gate) || gate_load(session->gate) ||
	    binding_init(&session->binding, session->gate, config->gate.engine))
		return -1;
	if (has_running_target(config)) {
		target_refresh(target);
		if (gate_admit(session->gate, target))
			return -1;
	} else if (session->command.pid) {
		if (gate_set_role(session->gate, session->command.pid, ROLE_STARTING))
			return -1;
		if (!target->system_wide)
			list_add(&target->pids, session->command.pid);
	}
	return triggers_attach(&session->triggers, session->gate, target);
}

static int bind_events(struct session *session, const struct perf *perf, struct binding *binding)
{
	const char *names = session->config->perf.events ?: "the default event";
	struct ints events __cleanup(ints_close) = {};
	bool unwinds_early = false;

	if (perf_borrow_events(perf, &events))
		return -1;
	for (size_t i = 0; i < events.count; i++) {
		struct event_facts event;

		if (event_inspect(session->gate, events.items[i], &event))
			return -1;
		if (!event_samples(&event))
			continue;
		if (event_check(&event, binding->engine, names) ||
		    gate_cover(session->gate, &event) || binding_add(binding, events.items[i]))
			return -1;
		take_fd(&events.items[i]);
		unwinds_early |= event_unwinds_early(&event);
	}
	if (!binding->events.count)
		return fail("perf opened no sampling event, so there is nothing to gate\n"
			    "  choose one with -e, and leave out -n");
	if (unwinds_early && perf == session->perf)
		event_warn_of_unwinding();
	return 0;
}

static struct perf *start_perf(struct session *session, bool rehearsal)
{
	struct strings argv __cleanup(strings_free) = {};
	const struct perf_args *args = &session->config->perf;
	const char *path = args->sifted ? "-" : session->stand_in ?: args->output;
	int output __close = -1;

	if (!rehearsal &&
	    slow_start(&session->slow, session->config, session->gate, session->listener, &output))
		return NULL;
	perf_args_build(args, &session->target, rehearsal ? NULL : path, &argv);
	return perf_start(&argv, output, session->signals.fd);
}

/* perf replaces its output before it opens its events, so meet any refusal without one. */
static int rehearse(struct session *session)
{
	struct binding binding = { .engine = session->binding.engine, .gate = session->gate };
	struct perf *perf = start_perf(session, true);
	int error = perf ? bind_events(session, perf, &binding) : -1;

	perf_free(perf);
	binding_free(&binding);
	return error;
}

int session_enable(struct session *session)
{
	if (overhead_begin(&session->overhead, session->gate, &session->triggers,
			   session->config->gate.max_overhead) ||
	    perf_enable(session->perf))
		return EXIT_FAILED;
	gate_arm(session->gate, true);
	return 0;
}

static bool gained_threads(struct target *target, const struct ints *before)
{
	struct ints now __cleanup(ints_free) = {};

	target_refresh(target);
	target_list_threads(target, &now);
	for (size_t i = 0; i < now.count; i++)
		if (!ints_contain(before, now.items[i]))
			return true;
	return false;
}

static void cancel_perf(struct session *session, const struct output_state *output)
{
	perf_free(session->perf);
	session->perf = NULL;
	sieve_cancel(session->slow.sieve);
	session->slow.sieve = NULL;
	if (session->stand_in)
		unlink(session->stand_in);
	output_restore(session->config->perf.output, output);
}

/*
 * A thread born between perf's listing and its opening gets no event, and one
 * born between that and the binding gets no filter. So the target is held still,
 * unless the engine binds late and the target has no child and starts no thread.
 */
static int start_recording(struct session *session, const struct output_state *output)
{
	const struct perf_args *args = &session->config->perf;
	bool at_stake = output->had_data && !args->sifted;
	bool may_grow = has_running_target(session->config) && session->target.follow_children;
	bool must_hold = may_grow && (!session->binding.engine->binds_late ||
				      session->target.pids.count > session->target.roots.count);
	struct ints threads __cleanup(ints_free) = {};
	struct hold hold __cleanup(hold_release) = {};

	if (at_stake && !args->file_layout.count)
		session->stand_in = output_stand_in(args->output);
	if (((at_stake && !session->stand_in) || must_hold) && rehearse(session))
		return EXIT_FAILED;
	if (!must_hold) {
		target_list_threads(&session->target, &threads);
		session->perf = start_perf(session, false);
		must_hold = session->perf && may_grow && gained_threads(&session->target, &threads);
	}
	if (must_hold) {
		cancel_perf(session, output);
		/* Again, for any child that was born before its parent was first admitted. */
		if (hold_target(&hold, &session->target) ||
		    gate_admit(session->gate, &session->target))
			return EXIT_FAILED;
		session->perf = start_perf(session, false);
	}
	if (!session->perf || bind_events(session, session->perf, &session->binding) ||
	    perf_park_fds(session->perf, gate_held(session->gate)) ||
	    (session->slow.sieve && sieve_begin(session->slow.sieve)))
		return EXIT_FAILED;
	if (session->stand_in && output_take_over(session->stand_in, args->output))
		return EXIT_FAILED;
	perf_rename(session->perf, session->stand_in, args->output);
	return args->delay_ms ? 0 : session_enable(session);
}

static int release_command(struct session *session)
{
	int word = gate_word_map(session->gate);

	return command_release(&session->command, session->triggers.app_direct ? word : -1,
			       gate_token(session->gate));
}

int session_start(struct session *session)
{
	const struct record_config *config = session->config;
	struct output_state before = output_state(config->perf.output);
	struct older_file older_data, older_windows;
	int status;

	if (signals_catch(&session->signals))
		return EXIT_FAILED;
	/* First, so that the command holds nothing of ours. */
	if (config->command && command_fork(&session->command, config->command, &session->signals))
		return EXIT_FAILED;
	descriptors_raise_limit();
	session->slow.cancel_fd = session->signals.fd;
	session->listener = gate_name_claim(&session->name);
	if (session->listener < 0 || build_gate(session))
		return EXIT_FAILED;

	older_data = output_guard_older(config->perf.output, "");
	older_windows = output_guard_older(config->perf.output, ".windows");
	status = start_recording(session, &before) ?: release_command(session);
	if (status)
		cancel_perf(session, &before);
	output_release_older(&older_data, status);
	output_release_older(&older_windows, status);
	return status;
}

void session_dismantle(struct session *session)
{
	close_fd(&session->listener);
	perf_free(session->perf);
	session->perf = NULL;
	sieve_free(session->slow.sieve);
	session->slow.sieve = NULL;
	overhead_free(&session->overhead);
	binding_free(&session->binding);
	gate_free(session->gate);
	session->gate = NULL;
	triggers_free(&session->triggers);
}

void session_free(struct session *session)
{
	session_dismantle(session);
	command_free(&session->command);
	channel_close(&session->protocol.channel);
	close_fd(&session->signals.fd);
	target_free(&session->target);
	free(session->stand_in);
	free(session->program);
	free(session->name);
}
