// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/control_channel.h"
#include "util/diag.h"
#include "util/text.h"

/* The most bytes or acknowledgements in one call, so that a flood starves nothing else. */
#define MAX_BURST 1024

static int open_fifo(const char *path)
{
	struct stat file;
	int fd;

	if (!stat(path, &file) && !S_ISFIFO(file.st_mode))
		return fail("--control: '%s' is not a FIFO\n  make one with mkfifo", path);
	/* Holding both ends lets clients come and go. */
	fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return fail("--control: cannot open '%s': %s\n"
			    "  make it with mkfifo, and let perfgate read and write it",
			    path, strerror(errno));
	return fd;
}

/* A copy, so that the command inherits the original. */
static int copy_fd(const char *number, int wrong_mode)
{
	long fd;
	int copy;

	if (!text_to_number(number, INT_MAX, &fd))
		return fail("--control: '%s' is not a descriptor's number\n  write fd:N or fd:N,M",
			    number);
	/* One that closes on exec is not inherited, but perfgate's own. */
	if (fcntl((int)fd, F_GETFD))
		return fail("--control: descriptor %ld is not open\n"
			    "  open it first, as in %ld<>FIFO; sudo closes it, so there use fifo:",
			    fd, fd);
	if ((fcntl((int)fd, F_GETFL) & O_ACCMODE) == wrong_mode)
		return fail("--control: descriptor %ld is not open for %s\n"
			    "  in fd:N,M perfgate reads commands from N, and answers on M",
			    fd, wrong_mode == O_WRONLY ? "reading" : "writing");
	copy = fcntl((int)fd, F_DUPFD_CLOEXEC, 0);
	if (copy < 0)
		return fail("--control: cannot copy descriptor %ld: %s\n"
			    "  raise the limit on open files (ulimit -n)",
			    fd, strerror(errno));
	return copy;
}

static bool is_one_pipe(int a, int b)
{
	struct stat first, second;

	return !fstat(a, &first) && !fstat(b, &second) && S_ISFIFO(first.st_mode) &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

int channel_open(struct channel *channel, const char *spec)
{
	const char *paths = text_after(spec, "fifo:");
	char *copy __free = xstrdup(paths ?: text_after(spec, "fd:") ?: "");
	char *second = copy, *first = strsep(&second, ",");

	if (!*first)
		return fail("--control '%s' names no channel\n  write fifo:CTL[,ACK] or fd:N[,M]",
			    spec);
	channel->commands = paths ? open_fifo(first) : copy_fd(first, O_WRONLY);
	if (channel->commands < 0)
		return -1;
	if (!second || (paths && !*second))
		return 0;
	channel->acks = paths ? open_fifo(second) : copy_fd(second, O_RDONLY);
	if (channel->acks < 0)
		return -1;
	if (is_one_pipe(channel->commands, channel->acks))
		return fail("--control '%s' would have perfgate read its own answers\n"
			    "  give commands and answers a FIFO each",
			    spec);
	return 0;
}

void channel_close(struct channel *channel)
{
	close_fd(&channel->commands);
	close_fd(&channel->acks);
}

/* Instead of O_NONBLOCK, which the client would share. */
static bool is_ready(int fd, short event)
{
	return poll(&(struct pollfd){ fd, event, 0 }, 1, 0) > 0;
}

static const char *end_line(struct channel *channel)
{
	channel->line[channel->length] = '\0';
	channel->length = 0;
	return channel->line;
}

const char *channel_read(struct channel *channel)
{
	if (channel->commands < 0)
		return NULL;
	for (int count = 0; is_ready(channel->commands, POLLIN); count++) {
		char byte = 0;
		ssize_t got;

		if (count == MAX_BURST)
			return NULL;
		got = read(channel->commands, &byte, 1);
		if (got < 0 && errno == EAGAIN)
			break;
		if (got <= 0)
			close_fd(&channel->commands);
		if (!byte || byte == '\n')
			return end_line(channel);
		if (channel->length < CHANNEL_MAX_LINE)
			channel->line[channel->length++] = byte;
	}
	/* Where perf's read would not wait, a pause ends the line, and clients rely on that. */
	if (channel->length && (fcntl(channel->commands, F_GETFL) & O_NONBLOCK))
		return end_line(channel);
	return NULL;
}

void channel_flush(struct channel *channel)
{
	/* perf sends the NUL too. */
	static const char ack[] = "ack\n";

	for (int count = 0; count < MAX_BURST && channel->owed && is_ready(channel->acks, POLLOUT);
	     count++) {
		/* SIGPIPE is blocked. */
		if (write(channel->acks, ack, sizeof(ack)) >= 0)
			channel->owed--;
		else if (errno != EAGAIN)
			close_fd(&channel->acks);
	}
}
