// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "perf/descriptors.h"
#include "util/diag.h"
#include "util/process.h"

#define EVENT_FILE "anon_inode:[perf_event]"

void descriptors_raise_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

/* 1, 0 or -errno. */
static int is_event(pid_t pid, int fd)
{
	char *path __free = xformat("/proc/%d/fd/%d", pid, fd);
	char kind[32] = {};

	return readlink(path, kind, sizeof(kind) - 1) < 0 ? -errno : !strcmp(kind, EVENT_FILE);
}

static int borrow(pid_t pid, int pidfd, int fd, struct ints *events)
{
	int found = is_event(pid, fd);
	int copy __close = -1;

	if (found <= 0)
		return found;
	copy = pidfd_getfd(pidfd, fd, 0);
	if (copy < 0)
		return -errno;
	/* The number may have gone to another file meanwhile. */
	found = is_event(getpid(), copy);
	if (found <= 0)
		return found;
	list_add(events, take_fd(&copy));
	return 0;
}

/* A descriptor may close, and its process end, at any time. */
static int unless_gone(int error)
{
	return error == ENOENT || error == EBADF || error == ESRCH ? 0 : error;
}

int descriptors_borrow_events(pid_t pid, int pidfd, const char *name, const struct ints *only,
			      struct ints *events)
{
	struct ints all __cleanup(ints_free) = {};
	int error = only ? 0 : -process_list(pid, "fd", &all);
	const struct ints *fds = only ?: &all;

	for (size_t i = 0; i < fds->count && !error; i++)
		error = unless_gone(-borrow(pid, pidfd, fds->items[i], events));
	if (!error)
		return 0;
	return fail(
		"cannot take %s's events: %s\n  %s", name, strerror(error),
		error == EMFILE
			? "raise the limit on open files (ulimit -Hn)"
			: "run perfgate as root (sudo), with /proc mounted and pidfd_getfd() allowed");
}

size_t descriptors_count_mappings(pid_t pid)
{
	char *path __free = xformat("/proc/%d/maps", pid);
	FILE *maps __fclose = fopen(path, "re");
	char *line __free = NULL;
	size_t size = 0, count = 0;

	while (maps && getline(&line, &size, maps) > 0)
		count += !!strstr(line, " " EVENT_FILE "\n");
	return count;
}
