/* SPDX-License-Identifier: GPL-2.0-only */
/* The two ends of --control: lines from a client, and acknowledgements to it. Nothing waits. */
#ifndef PERFGATE_RECORD_CONTROL_CHANNEL_H
#define PERFGATE_RECORD_CONTROL_CHANNEL_H

#include <stdbool.h>
#include <stdint.h>

/* As much of a line as perf reads. */
#define CHANNEL_MAX_LINE 63

struct channel {
	/* Each is -1 if there is none, or the client has left it. */
	int commands, acks;
	/* Acknowledgements for which the client has not yet made room. */
	uint64_t owed;
	char line[CHANNEL_MAX_LINE + 1];
	unsigned int length;
};

#define CHANNEL_NONE                       \
	{                                  \
		.commands = -1, .acks = -1 \
	}

/* @spec is fifo:CTL[,ACK] or fd:N[,M]. On failure the user has been told why. */
int channel_open(struct channel *channel, const char *spec);
void channel_close(struct channel *channel);

/* The next whole line, valid until the next call; or NULL. */
const char *channel_read(struct channel *channel);
/* Send the acknowledgements that are owed, as far as there is room. */
void channel_flush(struct channel *channel);

#endif
