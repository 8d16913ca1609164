// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <errno.h>
#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

#include "symbols/image_set.h"
#include "symbols/mapped_path.h"
#include "unwind/mapped_files.h"
#include "util/process.h"

struct image *mapped_file_open(const struct unwind_request *request,
			       enum mapped_file_problem *problem)
{
	char *link __free =
		xformat("/proc/%u/map_files/%llx-%llx", request->pid, request->start, request->end);
	char *root __free = xformat("/proc/%u/root", request->pid), *path __free = NULL;
	pid_t pid = (pid_t)request->pid;
	char name[PATH_MAX] = {};
	const char *why = NULL;
	struct image *image;
	bool unmapped;

	if (readlink(link, name, sizeof(name) - 1) > 0) {
		path = mapped_path(pid, (struct extent){ request->start, request->end }, name);
		image = image_set_open_alone(path, name, root, &why);
		if (image)
			return image;
	}
	unmapped =
		readlink(link, name, sizeof(name) - 1) < 0 && (errno == ESRCH || errno == ENOENT);
	if (why == image_not_regular || why == image_not_elf)
		*problem = MAPPED_FILE_NOT_ELF;
	/* A process outside our pid namespace has the id 0. */
	else if (pid && (unmapped || process_has_ended(pid)))
		*problem = MAPPED_FILE_GONE;
	else
		*problem = MAPPED_FILE_UNREADABLE;
	return NULL;
}

struct image *mapped_vdso_open(void)
{
	const Elf64_Ehdr *header = process_own_vdso();
	int fd __close = memfd_create("vdso", MFD_CLOEXEC);
	char *path __free = xformat("/proc/self/fd/%d", fd);
	const char *unused;

	/* The section headers come last. */
	if (!header ||
	    write(fd, header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize) < 0)
		return NULL;
	return image_set_open_alone(path, "[vdso]", "", &unused);
}
