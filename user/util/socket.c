// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "util/socket.h"

int socket_send(int socket, uint64_t value, const struct ints *fds)
{
	size_t size = fds->count * sizeof(int);
	struct cmsghdr *rights __free = xzalloc(CMSG_SPACE(size));
	struct msghdr message = {
		.msg_iov = &(struct iovec){ .iov_base = &value, .iov_len = sizeof(value) },
		.msg_iovlen = 1,
		.msg_control = rights,
		.msg_controllen = size ? CMSG_SPACE(size) : 0,
	};

	rights->cmsg_level = SOL_SOCKET;
	rights->cmsg_type = SCM_RIGHTS;
	rights->cmsg_len = CMSG_LEN(size);
	if (size)
		memcpy(CMSG_DATA(rights), fds->items, size);
	return sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 ? -1 : 0;
}

int socket_receive(int socket, uint64_t *value, int *fd)
{
	struct cmsghdr *rights __free = xzalloc(CMSG_SPACE(sizeof(*fd)));
	struct msghdr message = {
		.msg_iov = &(struct iovec){ .iov_base = value, .iov_len = sizeof(*value) },
		.msg_iovlen = 1,
		.msg_control = rights,
		.msg_controllen = CMSG_LEN(sizeof(*fd)),
	};

	*fd = -1;
	if (recvmsg(socket, &message, 0) != sizeof(*value))
		return -1;
	if (rights->cmsg_type == SCM_RIGHTS)
		memcpy(fd, CMSG_DATA(rights), sizeof(*fd));
	return 0;
}

/* A socket's buffer holds under 300 messages. So fill a new socket, and park that one. */
int socket_park(int socket, const struct ints *fds)
{
	for (size_t sent = 0; sent < fds->count;) {
		int sending __close = -1, holding __close = -1, ends[2];
		size_t before = sent;

		if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
			return -1;
		sending = ends[0];
		holding = ends[1];
		while (sent < fds->count) {
			struct ints batch = { fds->items + sent,
					      MIN(fds->count - sent, SCM_MAX_FD) };

			if (socket_send(sending, 0, &batch))
				break;
			sent += batch.count;
		}
		if (sent == before || socket_send(socket, 0, &(struct ints){ &holding, 1 }))
			return -1;
	}
	return 0;
}
