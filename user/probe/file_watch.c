// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "probe/file_watch.h"
#include "util/diag.h"
#include "util/socket.h"

/* How long a writer waits for perfgate to turn the switch off. perfgate may be stopped. */
#define SWITCH_OFF_MS 500
/* How often a file with no lease is looked at. Not every kernel or file system has inotify. */
#define LOOK_MS 50

/* The watcher's hold on one file: a lease; or -1, and how the file was at the start. */
struct hold {
	int lease;
	struct stat before;
};

void file_watch_add(struct file_watch *watch, const struct image *image, bool is_named)
{
	for (size_t i = 0; i < watch->count; i++) {
		if (watch->items[i].image == image) {
			watch->items[i].is_named |= is_named;
			return;
		}
	}
	list_add(watch, (struct watched_file){ .image = image, .is_named = is_named });
}

static struct hold hold_file(const struct image *image)
{
	char *path __free = xformat("/proc/self/fd/%d", image_fd(image));
	/* A lease belongs to an open file, so this one must be the watcher's alone. */
	struct hold hold = { .lease = open(path, O_RDONLY | O_CLOEXEC) };

	if (fcntl(hold.lease, F_SETLEASE, F_RDLCK))
		close_fd(&hold.lease);
	fstat(image_fd(image), &hold.before);
	return hold;
}

static bool is_written(const struct image *image, const struct hold *hold)
{
	struct stat now;

	if (hold->lease >= 0)
		return fcntl(hold->lease, F_GETLEASE) != F_RDLCK;
	return !fstat(image_fd(image), &now) &&
	       (now.st_size != hold->before.st_size ||
		now.st_mtim.tv_sec != hold->before.st_mtim.tv_sec ||
		now.st_mtim.tv_nsec != hold->before.st_mtim.tv_nsec);
}

/* The index of a file that is being written, or -1. */
static int find_written(const struct file_watch *watch, const struct hold *holds)
{
	for (size_t i = 0; i < watch->count; i++)
		if (is_written(watch->items[i].image, &holds[i]))
			return (int)i;
	return -1;
}

/* Descriptors that come with a message are closed if the reader has no room for them. */
static void empty(int store)
{
	uint64_t unread;

	while (recv(store, &unread, sizeof(unread), MSG_DONTWAIT) > 0)
		;
}

static _Noreturn void run_watcher(const struct file_watch *watch)
{
	struct hold *holds = xzalloc(watch->count * sizeof(*holds));
	int timeout_ms = -1, breaks, written;
	struct signalfd_siginfo signal;
	sigset_t set;

	/* Ctrl-Z must not stop it. */
	setsid();
	sigemptyset(&set);
	sigaddset(&set, SIGIO);
	breaks = signalfd(-1, &set, SFD_NONBLOCK);
	if (breaks < 0)
		_exit(EXIT_FAILED);
	for (size_t i = 0; i < watch->count; i++) {
		holds[i] = hold_file(watch->items[i].image);
		if (holds[i].lease < 0)
			timeout_ms = LOOK_MS;
	}
	helper_send(&watch->watcher, 0);
	while ((written = find_written(watch, holds)) < 0) {
		struct pollfd fds[] = { { watch->watcher.socket, POLLIN, 0 },
					{ breaks, POLLIN, 0 } };

		poll(fds, ARRAY_SIZE(fds), timeout_ms);
		if (fds[0].revents)
			_exit(0);
		while (read(breaks, &signal, sizeof(signal)) > 0)
			;
	}
	helper_send(&watch->watcher, written);
	helper_send(&watch->watcher, holds[written].lease >= 0);
	helper_receive(&watch->watcher, SWITCH_OFF_MS);
	/* Nothing more can be put in either store. */
	shutdown(watch->store, SHUT_RDWR);
	empty(watch->thread_store);
	empty(watch->store);
	_exit(0);
}

static bool is_linked(const struct image *image)
{
	struct stat file;

	return !fstat(image_fd(image), &file) && file.st_nlink;
}

static bool is_at_path(const struct image *image)
{
	struct stat file, named;

	return !fstat(image_fd(image), &file) && !stat(image_name(image), &named) &&
	       file.st_dev == named.st_dev && file.st_ino == named.st_ino;
}

static int report_cannot_watch(void)
{
	return fail("cannot watch the probed files: %s\n"
		    "  raise the limits on open files (ulimit -Hn) and processes",
		    strerror(errno));
}

int file_watch_start(struct file_watch *watch, struct gate *gate)
{
	struct ints kept __cleanup(ints_free) = {};
	int ends[2];
	pid_t pid;

	if (!watch->count)
		return 0;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return report_cannot_watch();
	watch->thread_store = ends[0];
	watch->store = ends[1];
	gate_hold(gate, watch->thread_store);
	gate_hold(gate, watch->store);
	list_add(&kept, watch->thread_store);
	list_add(&kept, watch->store);
	for (size_t i = 0; i < watch->count; i++) {
		struct watched_file *file = &watch->items[i];

		file->was_linked = is_linked(file->image);
		file->was_at_path = is_at_path(file->image);
		list_add(&kept, image_fd(file->image));
	}
	pid = helper_fork(&watch->watcher, "gate-watcher", &kept);
	if (!pid)
		run_watcher(watch);
	return pid < 0 || helper_receive(&watch->watcher, -1) ? report_cannot_watch() : 0;
}

/* Once the watcher has shut the stores, closing @fds is all that is left to do. */
static int park(int socket, const struct ints *fds)
{
	/* attach adds to it for as long as it runs. */
	setsockopt(socket, SOL_SOCKET, SO_SNDBUFFORCE, &(int){ INT32_MAX / 2 }, sizeof(int));
	return socket_park(socket, fds) && errno != EPIPE ? report_cannot_watch() : 0;
}

int file_watch_take(struct file_watch *watch, struct gate *gate, size_t count,
		    struct ints *thread_events)
{
	const struct ints *held = gate_held(gate);

	if (held->count == count)
		return 0;
	/* What is sent on either socket lies in the other. */
	if (park(watch->store, thread_events))
		return -1;
	while (thread_events->count)
		gate_release(gate, thread_events->items[--thread_events->count]);
	if (park(watch->thread_store, &(struct ints){ held->items + count, held->count - count }))
		return -1;
	while (held->count > count)
		gate_release(gate, held->items[held->count - 1]);
	return 0;
}

void file_watch_drop_thread_events(const struct file_watch *watch)
{
	empty(watch->thread_store);
}

int file_watch_fd(const struct file_watch *watch)
{
	return watch->watcher.pid ? watch->watcher.socket : -1;
}

void file_watch_give_way(struct file_watch *watch, struct gate *gate)
{
	int written = helper_receive(&watch->watcher, 0);
	bool in_time = helper_receive(&watch->watcher, SWITCH_OFF_MS) > 0;

	gate_switch(gate, false);
	helper_send(&watch->watcher, 0);
	if (written < 0)
		diag_warn(
			"the gate ended early: gate-watcher, which guards the probed files, was killed\n"
			"  record again");
	else
		diag_warn(
			"the gate ended early: %s was %s, so the probes were taken away\n"
			"  %s; record again, or use --under",
			image_name(watch->items[written].image),
			in_time ? "opened for writing" : "written",
			in_time ? "they would have broken its new code"
				: "no lease could hold the writer, so a run that began at once may have crashed");
}

void file_watch_warn_of_replaced(const struct file_watch *watch)
{
	for (size_t i = 0; i < watch->count; i++) {
		const struct watched_file *file = &watch->items[i];

		if (file->is_named && ((file->was_linked && !is_linked(file->image)) ||
				       (file->was_at_path && !is_at_path(file->image))))
			diag_warn(
				"windows may be missing: %s was replaced or removed during the run\n"
				"  the probes stayed in the old file, so later runs opened none; record again",
				image_name(file->image));
	}
}

void file_watch_free(struct file_watch *watch)
{
	helper_end(&watch->watcher);
	free(watch->items);
}
