// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "gating/name.h"
#include "util/diag.h"
#include "util/text.h"

#define NAME_PREFIX "perfgate/"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
#define MAX_NAME_LENGTH 64
#define MAX_MADE_UP_NAMES 100
#define MAX_ANSWER 32768
/* A recording answers only once perf has started. */
#define ANSWER_TIMEOUT_S 60
#define REQUEST_TIMEOUT_S 1

static bool is_valid_name(const char *name)
{
	size_t length = strspn(name, NAME_CHARACTERS);

	return length && length <= MAX_NAME_LENGTH && !name[length] && *name != '-';
}

int gate_name_check(const char *name)
{
	if (is_valid_name(name))
		return 0;
	return fail("'%.80s' cannot be a gate's name\n"
		    "  use 1 to %d letters, digits, '.', '_' and '-', not starting with '-'",
		    name, MAX_NAME_LENGTH);
}

static socklen_t address_of(const char *name, struct sockaddr_un *address)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	return offsetof(struct sockaddr_un, sun_path) + 1 +
	       snprintf(address->sun_path + 1, sizeof(address->sun_path) - 1, NAME_PREFIX "%s",
			name);
}

static int claim(const char *name)
{
	int listener __close = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct sockaddr_un address;
	socklen_t length = address_of(name, &address);

	if (listener < 0 || bind(listener, (struct sockaddr *)&address, length) ||
	    listen(listener, SOMAXCONN))
		return -1;
	return take_fd(&listener);
}

int gate_name_claim(char **name)
{
	int listener = -1;

	if (*name) {
		listener = claim(*name);
	} else {
		/* Another pid namespace may have a perfgate with our id. */
		for (int i = 0; i < MAX_MADE_UP_NAMES && listener < 0; i++) {
			free(*name);
			*name = i ? xformat("%d.%d", getpid(), i) : xformat("%d", getpid());
			listener = claim(*name);
		}
	}
	if (listener >= 0)
		return listener;
	if (errno == EADDRINUSE)
		return fail(
			"the name '%s' is in use\n  choose another; 'perfgate list' shows the live gates",
			*name);
	return fail(
		"cannot create the gate's socket: %s\n  perfgate needs Unix sockets (CONFIG_UNIX)",
		strerror(errno));
}

static uid_t peer_uid(int connection)
{
	struct ucred peer = { .uid = (uid_t)-1 };
	socklen_t size = sizeof(peer);

	getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size);
	return peer.uid;
}

static bool may_control(uid_t caller, uid_t owner)
{
	return caller == 0 || caller == owner;
}

static void set_timeout(int connection, time_t seconds)
{
	struct timeval timeout = { .tv_sec = seconds };

	setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
}

static bool has_hung_up(int connection)
{
	char byte;

	return !recv(connection, &byte, 1, MSG_DONTWAIT | MSG_PEEK);
}

void gate_name_serve(int listener, request_handler handler, void *context)
{
	int connection __close = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	json_auto_t *answer = NULL;
	char *text __free = NULL;
	char request[32] = {};

	if (connection < 0 || !may_control(peer_uid(connection), geteuid()))
		return;
	set_timeout(connection, REQUEST_TIMEOUT_S);
	/* A caller that gave up has told its user that nothing happened. */
	if (recv(connection, request, sizeof(request) - 1, 0) <= 0 || has_hung_up(connection))
		return;
	answer = handler(request, context);
	text = answer ? json_dumps(answer, JSON_COMPACT) : NULL;
	if (text)
		send(connection, text, strlen(text), MSG_NOSIGNAL);
}

/* Returns a connection, or -1 with errno set: EACCES if the gate is somebody else's. */
static int reach(const char *name)
{
	int connection __close = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	struct sockaddr_un address;
	socklen_t length = address_of(name, &address);

	if (connection < 0)
		return -1;
	set_timeout(connection, ANSWER_TIMEOUT_S);
	if (connect(connection, (struct sockaddr *)&address, length))
		return -1;
	if (may_control(geteuid(), peer_uid(connection)))
		return take_fd(&connection);
	errno = EACCES;
	return -1;
}

void gate_name_list(struct strings *names)
{
	FILE *sockets __fclose = fopen("/proc/net/unix", "re");
	char *line __free = NULL;
	size_t size = 0;

	while (sockets && getline(&line, &size, sockets) > 0) {
		/* The flags of a listening socket, and SOCK_SEQPACKET. */
		char *path = strstr(line, " 00010000 0005 ") ? strchr(line, '@') : NULL;
		int connection __close = -1;
		const char *name;

		line[strcspn(line, "\n")] = '\0';
		name = path ? text_after(path + 1, NAME_PREFIX) : NULL;
		if (name && is_valid_name(name))
			connection = reach(name);
		if (connection >= 0)
			strings_add(names, name);
	}
}

json_t *gate_name_request(const char *name, const char *request)
{
	int connection __close = reach(name);
	char *text __free = xzalloc(MAX_ANSWER);
	json_t *answer = NULL;
	ssize_t got = -1;

	if (connection >= 0 && send(connection, request, strlen(request), MSG_NOSIGNAL) > 0)
		got = recv(connection, text, MAX_ANSWER, 0);
	if (got > 0)
		answer = json_loadb(text, got, 0, NULL);
	if (answer)
		return answer;
	if (got < 0 && errno == EACCES)
		diag_note("the gate '%s' belongs to another user: permission denied\n  use sudo",
			  name);
	else if (got < 0 && errno == ECONNREFUSED)
		diag_note("no gate is called '%s'\n  'perfgate list' shows the live ones", name);
	else if (got < 0 && errno == EAGAIN)
		diag_note(
			"the gate '%s' does not answer\n  its perfgate may be stopped; continue it",
			name);
	else
		diag_note(
			"the gate '%s' did not carry out '%s'\n  its recording has ended, or has printed why",
			name, request);
	return NULL;
}
