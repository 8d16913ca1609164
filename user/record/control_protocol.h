/* SPDX-License-Identifier: GPL-2.0-only */
/* perf's control protocol, with the gate's switch standing in for enable and disable. */
#ifndef PERFGATE_RECORD_CONTROL_PROTOCOL_H
#define PERFGATE_RECORD_CONTROL_PROTOCOL_H

#include <poll.h>

#include "gate/gate.h"
#include "perf/perf.h"
#include "record/control_channel.h"
#include "record/command.h"

struct protocol {
	struct channel channel;
	/* The client takes every event to be disabled, after disable or -D -1. */
	bool all_disabled;
	/* perf has been told to disable some event. */
	bool some_disabled;
	/* The command to perf whose answer the client's waits for, or 0; and whether it then switches on. */
	uint64_t awaited;
	bool switches_on;
};

/* What to wait for before protocol_serve(), and for room to answer in. */
struct pollfd protocol_input(const struct protocol *protocol);
struct pollfd protocol_output(const struct protocol *protocol);

/*
 * Take a command, or end the last one if perf has answered. Returns 0, 1 if the client
 * ends the recording, or -1 after telling the user why.
 */
int protocol_serve(struct protocol *protocol, struct gate *gate, struct perf *perf);

/* After the recording, acknowledge commands until @command ends, as it may be waiting for that. */
void protocol_outlast(struct protocol *protocol, const struct command *command,
		      const struct signals *signals);

#endif
