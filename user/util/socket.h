/* SPDX-License-Identifier: GPL-2.0-only */
/* Passing descriptors over Unix sockets. These return -1 with errno set on failure. */
#ifndef PERFGATE_UTIL_SOCKET_H
#define PERFGATE_UTIL_SOCKET_H

#include <stdint.h>

#include "util/list.h"

/* The most descriptors in one message. */
#define SCM_MAX_FD 253

/* Send @value with @fds attached, without blocking. */
int socket_send(int socket, uint64_t value, const struct ints *fds);
/* Keep any number of @fds open for as long as the peer of @socket is, if nobody reads from it. */
int socket_park(int socket, const struct ints *fds);
/* *@fd is the one descriptor that came with it, open across exec; or -1. */
int socket_receive(int socket, uint64_t *value, int *fd);

#endif
