/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of one recording, and its start. */
#ifndef PERFGATE_RECORD_SESSION_H
#define PERFGATE_RECORD_SESSION_H

#include "record/command.h"
#include "record/control_protocol.h"
#include "record/sink.h"
#include "record/target_watch.h"

struct session {
	const struct record_config *config;
	/* The command's file. */
	char *program;
	struct target target;
	struct target_watch target_watch;
	/* Why a running target is sampled on every CPU, if the user did not ask for that. */
	const char *why_per_cpu;
	struct signals signals;
	struct wait_rules wait_rules;
	/* Holds the claim on the output's name, or is -1. */
	int output_claim;
	struct command command;
	struct protocol protocol;
	struct gating_client client;
	struct gating *gating;
	struct sink *sink;
	struct perf *perf;
	/* When perf's -D runs out, or NEVER. */
	uint64_t enable_at;
	/* The command's end, and nothing else, ended the recording. */
	bool ended_with_command;
};

/* These three return 0, or perfgate's exit status after telling the user why. */

/* Check the request and find the spans, with no effect on the system. */
int session_plan(struct session *session, struct record_config *config);
/* Load the gate, bind perf's events to it, and let the command go. */
int session_start(struct session *session);
/* Let perf sample and windows open; session_start() does so unless there is a delay. */
int session_enable(struct session *session);

/* Give up the name and all that is in the kernel, leaving only the command. */
void session_dismantle(struct session *session);
void session_free(struct session *session);

#endif
