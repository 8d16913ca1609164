/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of one recording. */
#ifndef PERFGATE_RECORD_SESSION_H
#define PERFGATE_RECORD_SESSION_H

#include "perf/perf.h"
#include "gating/account.h"
#include "record/command.h"
#include "record/control_protocol.h"
#include "record/record.h"
#include "record/slow.h"

struct session {
	const struct record_config *config;
	char *name;
	char *program;
	struct target target;
	struct triggers triggers;
	struct signals signals;
	struct command command;
	int listener;
	struct protocol protocol;
	struct gate *gate;
	struct binding binding;
	struct perf *perf;
	/* The name under which it started, if not the output's own. */
	char *stand_in;
	struct slow slow;
	struct overhead overhead;
	struct account account;
};

/* These three return 0, or perfgate's exit status after telling the user why. */

/* Check the request and find the spans, with no effect on the system. */
int session_plan(struct session *session, const struct record_config *config);
/* Load the gate, bind perf's events to it, and let the command go. */
int session_start(struct session *session);
/* Let perf sample and windows open; session_start() does so unless there is a delay. */
int session_enable(struct session *session);

/* Give up the name and all that is in the kernel, leaving only the command. */
void session_dismantle(struct session *session);
void session_free(struct session *session);

#endif
