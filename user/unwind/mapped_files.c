// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/image_set.h"
#include "unwind/mapped_files.h"
#include "util/process.h"

static struct image *open_descriptor(int fd, const char *name, const char *root)
{
	char *path __free = xformat("/proc/self/fd/%d", fd);
	const char *unused;

	return image_set_open_alone(path, name, root, &unused);
}

/* A device may be mapped as code too, and opening one can have effects. */
static bool is_elf(int path_fd, bool *readable)
{
	char *path __free = xformat("/proc/self/fd/%d", path_fd);
	char magic[SELFMAG];
	struct stat status;
	int fd __close = -1;

	*readable = !fstat(path_fd, &status);
	if (!*readable || !S_ISREG(status.st_mode))
		return false;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	*readable = fd >= 0;
	return read(fd, magic, SELFMAG) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
}

struct image *mapped_file_open(const struct unwind_request *request,
			       enum mapped_file_problem *problem)
{
	char *link __free =
		xformat("/proc/%u/map_files/%llx-%llx", request->pid, request->start, request->end);
	char *root __free = xformat("/proc/%u/root", request->pid), *path __free = NULL;
	char name[PATH_MAX] = {};
	int fd __close = -1;
	bool readable;

	if (readlink(link, name, sizeof(name) - 1) > 0) {
		fd = open(link, O_PATH | O_CLOEXEC);
		/* Following that link takes CAP_SYS_ADMIN. */
		path = xformat("%s%s", root, name);
		if (fd < 0 && errno == EPERM)
			fd = open(path, O_PATH | O_CLOEXEC);
	}
	*problem = MAPPED_FILE_UNREADABLE;
	if (fd < 0) {
		/* A process outside our pid namespace has the id 0. */
		if (request->pid && (errno == ESRCH || (errno == ENOENT && !path) ||
				     process_has_ended((pid_t)request->pid)))
			*problem = MAPPED_FILE_GONE;
		return NULL;
	}
	if (is_elf(fd, &readable))
		return open_descriptor(fd, name, root);
	if (readable)
		*problem = MAPPED_FILE_NOT_ELF;
	return NULL;
}

struct image *mapped_vdso_open(void)
{
	const Elf64_Ehdr *header = process_own_vdso();
	int fd __close = memfd_create("vdso", MFD_CLOEXEC);

	/* The section headers come last. */
	if (!header ||
	    write(fd, header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize) < 0)
		return NULL;
	return open_descriptor(fd, "[vdso]", "");
}
