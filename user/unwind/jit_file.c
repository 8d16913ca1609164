// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "unwind/jit_file.h"
#include "util/deadline.h"

#define NS_PER_SECOND (1000 * NS_PER_MS)
#define READ_SIZE (64 << 10)
/* A file's times lag by up to a tick, and so does a process's start in /proc. */
#define CLOCK_SLACK_NS (20 * NS_PER_MS)

void jit_file_init(struct jit_file *file, pid_t pid, pid_t own_pid, uint64_t born_ns)
{
	*file = (struct jit_file){
		.pid = pid, .own_pid = own_pid, .born_ns = born_ns, .directory = -1, .fd = -1
	};
}

static void refresh_user(struct jit_file *file)
{
	char *ids __free = process_status(file->pid, "Uid"), *rest;

	if (!ids)
		return;
	file->real_uid = strtoul(ids, &rest, 10);
	file->effective_uid = strtoul(rest, NULL, 10);
}

int jit_file_find_directory(struct jit_file *file)
{
	struct open_how how = { .flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };
	char *path __free = xformat("/proc/%d/root", file->pid);
	int root __close = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	int directory = root < 0 ? -1 : (int)syscall(SYS_openat2, root, "tmp", &how, sizeof(how));

	if (directory < 0)
		return -errno;
	close_fd(&file->directory);
	file->directory = directory;
	refresh_user(file);
	return 0;
}

void jit_file_inherit(struct jit_file *file, const struct jit_file *parent)
{
	file->directory = fcntl(parent->directory, F_DUPFD_CLOEXEC, 0);
	file->real_uid = parent->real_uid;
	file->effective_uid = parent->effective_uid;
}

static void begin_at(struct jit_file *file, uint64_t offset)
{
	size_t size = MIN(offset, sizeof(file->tail));

	file->first_offset = offset;
	file->parser.partial.size = 0;
	if (offset == file->offset)
		return;
	file->offset = offset;
	file->tail_size = size;
	if (pread(file->fd, file->tail, size, (off_t)(offset - size)) != (ssize_t)size)
		memset(file->tail, 0, size);
}

static uint64_t to_ns(struct timespec time)
{
	return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return to_ns(now);
}

static void skip_if_stale(struct jit_file *file)
{
	/* In this order, a delay between the two clocks makes the file seem newer, not older. */
	uint64_t now = clock_ns(CLOCK_REALTIME);
	uint64_t born_at = now - clock_ns(CLOCK_BOOTTIME) + file->born_ns;
	struct stat status;

	if (!fstat(file->fd, &status) && to_ns(status.st_mtim) + CLOCK_SLACK_NS < born_at)
		begin_at(file, status.st_size);
}

/* Anyone can make a file in /tmp, and opening a device or a fifo can have effects. */
static const char *why_untrusted(struct jit_file *file, const struct stat *status)
{
	if (!S_ISREG(status->st_mode))
		return "it is not a regular file";
	if (status->st_nlink > 1)
		return "it is a hard link";
	refresh_user(file);
	if (status->st_uid && status->st_uid != file->real_uid &&
	    status->st_uid != file->effective_uid)
		return "it belongs to another user";
	return NULL;
}

bool jit_file_open(struct jit_file *file, const char **problem)
{
	char *name __free = xformat("perf-%d.map", file->own_pid), *path __free = NULL;
	int found __close = openat(file->directory, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct stat status, old;
	int fd;

	*problem = found < 0 && errno != ENOENT && errno != EBADF ? strerror(errno) : NULL;
	if (found < 0 || fstat(found, &status))
		return false;
	if (!fstat(file->fd, &old) && old.st_dev == status.st_dev && old.st_ino == status.st_ino)
		return false;
	*problem = why_untrusted(file, &status);
	if (*problem)
		return false;
	path = xformat("/proc/self/fd/%d", found);
	/* Without O_NONBLOCK, a lease on the file would hold up the recording. */
	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0) {
		*problem = strerror(errno);
		return false;
	}
	close_fd(&file->fd);
	file->fd = fd;
	begin_at(file, 0);
	skip_if_stale(file);
	return true;
}

void jit_file_exec(struct jit_file *file, uint64_t born_ns)
{
	file->born_ns = born_ns;
	/* A read after the exec may have taken the new program's lines, which must not be lost. */
	begin_at(file, file->read_ns >= born_ns ? file->first_offset : file->offset);
	skip_if_stale(file);
}

bool jit_file_rewind(struct jit_file *file)
{
	char tail[sizeof(file->tail)];
	size_t size = file->tail_size;

	if (!size || (pread(file->fd, tail, size, (off_t)(file->offset - size)) == (ssize_t)size &&
		      !memcmp(tail, file->tail, size)))
		return false;
	begin_at(file, 0);
	return true;
}

bool jit_file_read(struct jit_file *file, perf_map_visitor *visit, void *context)
{
	char bytes[READ_SIZE];
	ssize_t size = pread(file->fd, bytes, sizeof(bytes), (off_t)file->offset);

	if (size <= 0)
		return false;
	file->offset += size;
	file->read_ns = clock_ns(CLOCK_BOOTTIME);
	file->tail_size = MIN((size_t)size, sizeof(file->tail));
	memcpy(file->tail, bytes + size - file->tail_size, file->tail_size);
	perf_map_parse(&file->parser, bytes, size, visit, context);
	return size == sizeof(bytes);
}

void jit_file_close(struct jit_file *file)
{
	close_fd(&file->directory);
	close_fd(&file->fd);
	bytes_free(&file->parser.partial);
}
