// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "record/control_protocol.h"
#include "util/text.h"

/* perf acknowledges every line that starts with one of these, and no other. */
static bool is_command(const char *line)
{
	static const char *const verbs[] = { "enable", "disable", "snapshot",
					     "evlist", "stop",	  "ping" };

	for (size_t i = 0; line && i < ARRAY_SIZE(verbs); i++)
		if (text_after(line, verbs[i]))
			return true;
	return false;
}

struct pollfd protocol_input(const struct protocol *protocol)
{
	return (struct pollfd){ protocol->awaited ? -1 : protocol->channel.commands, POLLIN, 0 };
}

struct pollfd protocol_output(const struct protocol *protocol)
{
	return (struct pollfd){ protocol->channel.owed ? protocol->channel.acks : -1, POLLOUT, 0 };
}

static void forward(struct protocol *protocol, struct perf *perf, const char *line)
{
	protocol->awaited = perf_send(perf, line);
}

/* Returns as protocol_serve() does. */
static int begin(struct protocol *protocol, struct gate *gate, struct perf *perf, const char *line)
{
	bool stops = text_after(line, "stop");

	protocol->switches_on = false;
	if (stops || !strcmp(line, "disable")) {
		protocol->all_disabled = true;
		return gate_is_on(gate) && gate_switch(gate, false) ? -1 : stops;
	}
	if (!strcmp(line, "enable")) {
		if (protocol->some_disabled)
			forward(protocol, perf, line);
		protocol->all_disabled = false;
		protocol->some_disabled = false;
		protocol->switches_on = true;
		return 0;
	}
	/* The client wants this event alone, and the switch would let them all through. */
	if (protocol->all_disabled && text_after(line, "enable ")) {
		forward(protocol, perf, "disable");
		protocol->all_disabled = false;
		protocol->some_disabled = true;
		protocol->switches_on = true;
	}
	protocol->some_disabled |= text_after(line, "disable ") != NULL;
	forward(protocol, perf, line);
	return 0;
}

int protocol_serve(struct protocol *protocol, struct gate *gate, struct perf *perf)
{
	int outcome = 0;

	if (protocol->awaited) {
		if (perf_has_answered(perf, protocol->awaited))
			protocol->awaited = 0;
	} else {
		const char *line = channel_read(&protocol->channel);

		if (!is_command(line))
			return 0;
		outcome = begin(protocol, gate, perf, line);
	}
	if (protocol->awaited || outcome < 0)
		return outcome;
	if (protocol->switches_on)
		gate_switch(gate, true);
	protocol->channel.owed++;
	channel_flush(&protocol->channel);
	return outcome;
}

void protocol_outlast(struct protocol *protocol, const struct command *command,
		      const struct signals *signals)
{
	struct channel *channel = &protocol->channel;
	struct signalfd_siginfo signal;

	channel->owed += protocol->awaited > 0;
	protocol->awaited = 0;
	while (command->pid && (channel->commands >= 0 || channel->acks >= 0)) {
		struct pollfd fds[] = { { command->pidfd, POLLIN, 0 },
					{ signals->fd, POLLIN, 0 },
					protocol_input(protocol),
					protocol_output(protocol) };

		poll(fds, ARRAY_SIZE(fds), -1);
		if (fds[0].revents)
			return;
		while (signals_next(signals, &signal))
			command_forward(command, &signal);
		channel->owed += is_command(channel_read(channel));
		channel_flush(channel);
	}
}
