// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "elf/file.h"
#include "util/memory.h"

int file_open_regular(const char *path)
{
	/* A target can make any path lead to a device, and merely opening one can have effects. */
	int unopened __close = open(path, O_PATH | O_CLOEXEC);
	char again[32];
	struct stat status;

	if (unopened < 0 || fstat(unopened, &status))
		return -1;
	if (!S_ISREG(status.st_mode)) {
		errno = ENODEV;
		return -1;
	}
	snprintf(again, sizeof(again), "/proc/self/fd/%d", unopened);
	return open(again, O_RDONLY | O_CLOEXEC);
}

Elf_Scn *file_section(Elf *elf, const char *name)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names = 0;

	elf_getshdrstrndx(elf, &names);
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header))
		if (!strcmp(elf_strptr(elf, names, header.sh_name) ?: "", name))
			return section;
	return NULL;
}
