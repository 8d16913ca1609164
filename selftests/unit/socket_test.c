// SPDX-License-Identifier: GPL-2.0-only
/* Descriptors stay open while they are parked, however many they are. */
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tap.h"
#include "util/socket.h"

/* One socket's buffer has room for 70,334. */
#define MANY 200000

static bool has_no_writer(int reading)
{
	return poll(&(struct pollfd){ reading, POLLIN, 0 }, 1, 0);
}

static void the_last_of_many_lasts_as_long_as_the_peer(void)
{
	struct ints fds __cleanup(ints_free) = {};
	int ends[2], pipe_ends[2];
	struct rlimit limit;
	size_t count;

	if (!CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends) && !pipe(pipe_ends) &&
		   !getrlimit(RLIMIT_NOFILE, &limit)))
		return;
	/* Only root may have more in flight than it may have open. */
	count = geteuid() ? limit.rlim_cur / 2 : MANY;
	while (fds.count < count)
		list_add(&fds, pipe_ends[0]);
	list_add(&fds, pipe_ends[1]);
	CHECK(!socket_park(ends[0], &fds));
	close(pipe_ends[1]);
	close(ends[0]);
	CHECK(!has_no_writer(pipe_ends[0]));
	close(ends[1]);
	CHECK(poll(&(struct pollfd){ pipe_ends[0], POLLIN, 0 }, 1, 60000) == 1);
}

int main(void)
{
	RUN(the_last_of_many_lasts_as_long_as_the_peer);
	return tap_done();
}
