// SPDX-License-Identifier: GPL-2.0-only
/* A recording from its start to its account. */
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "perfdata/ownership.h"
#include "record/period.h"
#include "record/session.h"
#include "record/unrecorded.h"
#include "util/deadline.h"
#include "util/diag.h"

enum {
	SIGNALS,
	CONTROL_INPUT,
	CONTROL_HAS_ROOM,
	PERF_SPOKE,
	PERF_ANSWERED,
	PERF_ENDED,
	SINK_FAILED,
	COMMAND_ENDED,
};

/* Returns whether one of them ends the recording. */
static bool take_signals(struct session *session)
{
	struct signalfd_siginfo signal;
	bool ends = false;

	while (signals_next(&session->signals, &signal)) {
		if (signal.ssi_signo == SIGUSR2 && session->config->perf.takes_usr2) {
			perf_signal(session->perf, SIGUSR2);
			continue;
		}
		command_forward(&session->command, &signal);
		ends |= signal.ssi_signo != SIGUSR1 && signal.ssi_signo != SIGUSR2;
	}
	return ends;
}

static bool take_signals_in_a_wait(struct wait_rules *rules)
{
	return take_signals(container_of(rules, struct session, wait_rules));
}

static uint64_t watch(struct gating_client *client, struct pollfd *fds)
{
	struct session *session = container_of(client, struct session, client);
	bool delayed = session->enable_at != NEVER;
	struct sink *sink = session->sink;
	uint64_t next = sink->ops->serve(sink, session->perf, !delayed);

	fds[SIGNALS] = (struct pollfd){ session->signals.fd, POLLIN, 0 };
	/* perf, too, reads no command until its delay is over. */
	if (!delayed)
		fds[CONTROL_INPUT] = protocol_input(&session->protocol);
	fds[CONTROL_HAS_ROOM] = protocol_output(&session->protocol);
	fds[PERF_SPOKE] = (struct pollfd){ perf_message_fd(session->perf), POLLIN, 0 };
	fds[PERF_ANSWERED] = (struct pollfd){ perf_answer_fd(session->perf), POLLIN, 0 };
	fds[PERF_ENDED] = (struct pollfd){ perf_exit_fd(session->perf), POLLIN, 0 };
	fds[SINK_FAILED] = (struct pollfd){ sink->trouble_fd, POLLIN, 0 };
	fds[COMMAND_ENDED] = (struct pollfd){ session->command.pidfd, POLLIN, 0 };
	next = MIN(next, target_watch_deadline(&session->target_watch));
	return MIN(next, session->enable_at);
}

static int serve(struct gating_client *client, const struct pollfd *fds,
		 bool counts_wanted __maybe_unused)
{
	struct session *session = container_of(client, struct session, client);

	if (take_signals(session))
		return 1;
	session->ended_with_command = fds[COMMAND_ENDED].revents;
	if (session->ended_with_command || fds[PERF_ENDED].revents || fds[SINK_FAILED].revents)
		return 1;
	if (target_watch_look(&session->target_watch, gating_gate(session->gating),
			      perf_pid(session->perf)))
		return 1;
	if (!ms_until(session->enable_at) && session_enable(session))
		return -1;
	channel_flush(&session->protocol.channel);
	/* What perf says about a command comes before the acknowledgement. */
	if (fds[PERF_SPOKE].revents)
		return 0;
	if (fds[PERF_ANSWERED].revents)
		perf_take_answers(session->perf);
	if (!fds[CONTROL_INPUT].revents && !session->protocol.awaited)
		return 0;
	return protocol_serve(&session->protocol, gating_gate(session->gating), session->perf);
}

static void account_for_sampling(const struct session *session, struct account *account)
{
	const struct target *target = &session->target;
	const char *sampling = target->per_cpu || target->system_wide ? "per-cpu" : "per-task";

	account_add_details(account, json_pack("{s:s}", "sampling", sampling));
	if (!session->client.selects_tasks)
		return;
	strings_take(&account->lines,
		     xformat("sampling: %s%s%s%s", sampling, session->why_per_cpu ? ", as " : "",
			     session->why_per_cpu ?: "",
			     target->per_cpu ? "; other tasks' samples count as dropped" : ""));
}

static int run_and_finish(struct session *session)
{
	struct sink *sink = session->sink;
	int error;

	session->wait_rules.take_signals = take_signals_in_a_wait;
	session->client.watch = watch;
	session->client.serve = serve;
	error = gating_run(session->gating);
	gating_stop(session->gating);
	error |= sink->ops->finish(sink, session->perf, gating_binding(session->gating));
	account_for_sampling(session, &sink->account);
	period_add_to_account(&sink->account, gating_binding(session->gating),
			      !session->config->perf.has_rate);
	unrecorded_warn(session);
	error |= gating_finish(session->gating, &sink->account);
	return sink->ops->conclude ? error | sink->ops->conclude(sink) : error;
}

static int give_files_to_user(const struct session *session, time_t began)
{
	const struct record_config *config = session->config;
	const struct strings *files = &session->sink->account.files;
	/* Some file systems keep times to two seconds. */
	const struct new_owner owner = { config->user.uid, config->user.gid, began - 2 };
	int error = 0;

	if (!config->user.name)
		return 0;
	for (size_t i = 0; i < files->count; i++)
		if (strcmp(files->items[i], "-") != 0)
			error |= ownership_give(files->items[i], &owner);
	return config->gate.summary ? error | ownership_give(config->gate.summary, &owner) : error;
}

int record_run(struct record_config *config)
{
	struct session session __cleanup(session_free);
	struct signalfd_siginfo signal;
	int status = session_plan(&session, config);
	time_t began = time(NULL);
	bool failed, runs_on;

	if (status)
		return W_EXITCODE(status, 0);
	if (config->gate.dry_run) {
		gating_describe(session.gating, stdout);
		return 0;
	}
	status = session_start(&session);
	if (status) {
		if (!signals_next(&session.signals, &signal))
			return W_EXITCODE(status, 0);
		diag_note("interrupted before the recording began");
		return W_EXITCODE(0, (int)signal.ssi_signo);
	}
	if (config->gate.off && !config->perf.control)
		diag_note("the switch is off; 'perfgate on %s' turns it on",
			  gating_name(session.gating));

	failed = run_and_finish(&session);
	failed |= !!give_files_to_user(&session, began);
	/* perf ends with the command's events, long before a large command has freed its memory. */
	runs_on = session.command.pid && !process_is_exiting(session.command.pid);
	if (session.target.program && !session.target.system_wide && !runs_on)
		gating_leave_probes_to_guardian(session.gating);
	session_dismantle(&session);
	if (runs_on)
		diag_note("the recording has ended; waiting for %s (process %d)",
			  session.command.name, session.command.pid);
	protocol_outlast(&session.protocol, &session.command, &session.signals);
	status = command_wait(&session.command, &session.signals);
	return failed ? W_EXITCODE(EXIT_FAILED, 0) : status;
}
