// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perfdata/build_ids.h"
#include "perfdata/perf_format.h"
#include "util/text.h"

#define KERNEL_NAME "[kernel.kallsyms]"
#define MISC_BUILD_ID_SIZE (1 << 15)
#define NAME_ALIGNMENT 64

/* PERF_RECORD_MMAP ends before the device; its name follows, as PERF_RECORD_MMAP2's does. */
struct mapping {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, length, offset;
	uint64_t device, inode, generation;
	uint32_t protection, flags;
};

struct entry {
	struct perf_event_header header;
	int32_t pid;
	uint8_t id[20];
	uint32_t id_size;
};

static void add_entry(struct build_ids *ids, const char *name, uint16_t cpu_mode, const void *id,
		      ssize_t id_size)
{
	size_t name_size = roundup(strlen(name) + 1, NAME_ALIGNMENT);
	char *padded __free = xzalloc(name_size);
	struct entry entry = {
		.header = { .misc = cpu_mode | MISC_BUILD_ID_SIZE,
			    .size = sizeof(entry) + name_size },
		.pid = -1,
		.id_size = id_size,
	};

	if (id_size <= 0 || (size_t)id_size > sizeof(entry.id))
		return;
	memcpy(entry.id, id, id_size);
	snprintf(padded, name_size, "%s", name);
	bytes_add(&ids->section, &entry, sizeof(entry));
	bytes_add(&ids->section, padded, name_size);
}

static void add_kernel(struct build_ids *ids)
{
	int fd __close = open("/sys/kernel/notes", O_RDONLY | O_CLOEXEC);
	Elf64_Nhdr note;

	for (off_t at = 0; pread(fd, &note, sizeof(note), at) == sizeof(note);
	     at += (off_t)sizeof(note) + roundup(note.n_namesz, 4) + roundup(note.n_descsz, 4)) {
		char body[sizeof(ELF_NOTE_GNU) + sizeof(((struct entry *)NULL)->id)];

		if (note.n_type == NT_GNU_BUILD_ID &&
		    pread(fd, body, sizeof(body), at + (off_t)sizeof(note)) > 0 &&
		    !memcmp(body, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			add_entry(ids, KERNEL_NAME, PERF_RECORD_MISC_KERNEL,
				  body + sizeof(ELF_NOTE_GNU), note.n_descsz);
	}
}

/* False unless @path is a regular file with @inode, or with any if that is 0. */
static bool add_file(struct build_ids *ids, const char *name, uint16_t cpu_mode, const char *path,
		     uint64_t inode)
{
	int fd __close = -1;
	const void *id = NULL;
	struct stat file;
	ssize_t size;
	Elf *elf;

	if (stat(path, &file) || !S_ISREG(file.st_mode) || (inode && file.st_ino != inode))
		return false;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;
	add_entry(ids, name, cpu_mode, id, size);
	elf_end(elf);
	return true;
}

static bool is_new(struct build_ids *ids, const char *name)
{
	for (size_t i = 0; i < ids->paths.count; i++)
		if (!strcmp(ids->paths.items[i], name))
			return false;
	if (ids->paths.count == MAX_BUILD_IDS)
		return false;
	strings_add(&ids->paths, name);
	return true;
}

void build_ids_note(struct build_ids *ids, const char *record, size_t size)
{
	char *name __free = NULL, *mapped __free = NULL;
	struct mapping mapping = {};
	uint16_t cpu_mode;
	size_t name_at;

	memcpy(&mapping.header, record, sizeof(mapping.header));
	name_at = mapping.header.type == PERF_RECORD_MMAP2 ? sizeof(mapping)
							   : offsetof(struct mapping, device);
	if ((mapping.header.type != PERF_RECORD_MMAP && mapping.header.type != PERF_RECORD_MMAP2) ||
	    size <= name_at ||
	    (mapping.header.misc & (PERF_RECORD_MISC_MMAP_DATA | PERF_RECORD_MISC_MMAP_BUILD_ID)))
		return;
	memcpy(&mapping, record, name_at);
	name = xstrndup(record + name_at, MIN(size - name_at, PATH_MAX));
	cpu_mode = mapping.header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	if (text_after(name, KERNEL_NAME) && is_new(ids, KERNEL_NAME))
		add_kernel(ids);
	if (*name != '/' || name[1] == '/' || !is_new(ids, name))
		return;
	/* The path under /proc reaches a file that was replaced, or is in another mount namespace. */
	mapped = xformat("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, mapping.pid, mapping.start,
			 mapping.start + mapping.length);
	if (!add_file(ids, name, cpu_mode, name, mapping.inode))
		add_file(ids, name, cpu_mode, mapped, mapping.inode);
}

void build_ids_free(struct build_ids *ids)
{
	bytes_free(&ids->section);
	strings_free(&ids->paths);
}
