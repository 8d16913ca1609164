// SPDX-License-Identifier: GPL-2.0-only
/* A recording from its start to its account. */
#include <poll.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "gating/name.h"
#include "gating/requests.h"
#include "record/session.h"
#include "util/deadline.h"
#include "util/diag.h"
#include "util/process.h"

/* Count each file at once, as --switch-max-files deletes them later. */
static void count_finished(struct session *session, struct strings *files)
{
	for (size_t i = 0; i < files->count; i++)
		account_add_file(&session->account, files->items[i]);
	strings_free(files);
}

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

/* Serve until something ends the recording. */
static int supervise(struct session *session)
{
	const struct record_config *config = session->config;
	uint64_t enable_at = monotonic_ns() + config->perf.delay_ms * NS_PER_MS;
	uint64_t end_at = config->gate.duration_ns ? enable_at + config->gate.duration_ns : NEVER;
	struct request_context context = {
		.name = session->name,
		.output = config->perf.output,
		.scope_all = config->gate.scope_all,
		.binding = &session->binding,
	};
	struct strings files = {};

	if (!config->perf.delay_ms)
		enable_at = NEVER;
	for (;;) {
		enum {
			SIGNALS,
			REQUESTS,
			CLIENT,
			CLIENT_HAS_ROOM,
			PERF_SPOKE,
			PERF_ENDED,
			SIEVE_FAILED,
			COMMAND_ENDED
		};
		struct pollfd fds[] = {
			[SIGNALS] = { session->signals.fd, POLLIN, 0 },
			[REQUESTS] = { session->listener, POLLIN, 0 },
			[CLIENT] = protocol_input(&session->protocol, session->perf),
			[CLIENT_HAS_ROOM] = protocol_output(&session->protocol),
			[PERF_SPOKE] = { perf_message_fd(session->perf), POLLIN, 0 },
			[PERF_ENDED] = { perf_exit_fd(session->perf), POLLIN, 0 },
			[SIEVE_FAILED] = { sieve_trouble_fd(session->slow.sieve), POLLIN, 0 },
			[COMMAND_ENDED] = { session->command.pidfd, POLLIN, 0 },
		};
		uint64_t tick = slow_tick(
			&session->slow,
			session->protocol.awaited || enable_at != NEVER ? NULL : session->perf,
			session->gate);

		/* perf, too, reads no command until its delay is over. */
		if (enable_at != NEVER)
			fds[CLIENT].fd = -1;
		perf_relay(session->perf, &files);
		count_finished(session, &files);
		poll(fds, ARRAY_SIZE(fds),
		     ms_until(MIN(MIN(enable_at, end_at),
				  MIN(tick, overhead_next_tick(&session->overhead)))));
		if (take_signals(session) || fds[PERF_ENDED].revents || fds[SIEVE_FAILED].revents ||
		    fds[COMMAND_ENDED].revents || !ms_until(end_at) ||
		    overhead_tick(&session->overhead))
			return 0;
		if (!ms_until(enable_at)) {
			if (session_enable(session))
				return -1;
			enable_at = NEVER;
		}
		if (fds[REQUESTS].revents)
			gate_name_serve(session->listener, requests_answer, &context);
		channel_flush(&session->protocol.channel);
		/* What perf says about a command comes before the acknowledgement. */
		if (fds[CLIENT].revents && !fds[PERF_SPOKE].revents) {
			int outcome =
				protocol_serve(&session->protocol, session->gate, session->perf);

			if (outcome)
				return MIN(outcome, 0);
		}
	}
}

static int finish_plain(struct session *session)
{
	const struct perf_args *args = &session->config->perf;
	struct strings files = {};
	int error = perf_stop(session->perf, &files);

	if (!args->renames_output)
		strings_add(&files, args->output);
	count_finished(session, &files);
	/* An unfinished file looks empty, and -q hides the names of renamed ones. */
	if (error || !session->account.files)
		account_give_up(&session->account, args->output, "perf named no finished file");
	return error;
}

static int finish_sifted(struct session *session)
{
	struct sieve *sieve = session->slow.sieve;
	int error = perf_stop(session->perf, NULL);

	error |= sieve_finish(sieve, binding_lost(&session->binding));
	account_add_sifted(&session->account, sieve_report(sieve));
	return error;
}

static int finish(struct session *session)
{
	const struct record_config *config = session->config;
	uint64_t median_ns = 0;
	int error;

	close_fd(&session->listener);
	gate_arm(session->gate, false);
	if (session->slow.sieve) {
		slow_erase_line(&session->slow);
		sieve_stop(session->slow.sieve);
		median_ns = sieve_report(session->slow.sieve)->median_ns;
	}
	session->account.overhead = overhead_end(&session->overhead, median_ns);
	error = session->slow.sieve ? finish_sifted(session) : finish_plain(session);
	account_close(&session->account, &session->binding, &session->triggers);
	account_print(&session->account);
	if (config->gate.summary && account_write_summary(&session->account, config->gate.summary))
		return -1;
	return error;
}

int record_run(const struct record_config *config)
{
	struct session session __cleanup(session_free);
	struct signalfd_siginfo signal;
	int status = session_plan(&session, config);
	bool failed, runs_on;

	if (status)
		return W_EXITCODE(status, 0);
	if (config->gate.dry_run) {
		triggers_describe(&session.triggers, stdout);
		return 0;
	}
	status = session_start(&session);
	if (status) {
		if (!signals_next(&session.signals, &signal))
			return W_EXITCODE(status, 0);
		diag_note("interrupted before the recording began");
		return W_EXITCODE(0, (int)signal.ssi_signo);
	}
	if (!gate_is_on(session.gate) && !config->perf.control)
		diag_note("the switch is off; 'perfgate on %s' turns it on", session.name);

	failed = supervise(&session);
	failed |= finish(&session) != 0;
	runs_on = session.command.pid &&
		  !poll(&(struct pollfd){ session.command.pidfd, POLLIN, 0 }, 1, 0);
	if (session.target.program && !session.target.system_wide && !runs_on)
		triggers_hand_to_guardian(&session.triggers, session.gate);
	session_dismantle(&session);
	if (runs_on)
		diag_note("the recording has ended; waiting for %s (process %d)",
			  session.command.name, session.command.pid);
	protocol_outlast(&session.protocol, &session.command, &session.signals);
	status = command_wait(&session.command, &session.signals);
	return failed ? W_EXITCODE(EXIT_FAILED, 0) : status;
}
