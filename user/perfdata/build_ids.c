// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <elf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perfdata/build_ids.h"
#include "perfdata/perf_format.h"
#include "util/process.h"
#include "util/text.h"

#define MISC_BUILD_ID_SIZE (1 << 15)
#define NAME_ALIGNMENT 64

/* PERF_RECORD_MMAP ends before the union; its name follows, as PERF_RECORD_MMAP2's does. */
struct mmap_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, length, offset;
	union {
		struct {
			uint64_t device, inode, generation;
		};
		struct {
			uint8_t id_size, reserved[3], id[BUILD_ID_SIZE];
		};
	};
	uint32_t protection, flags;
};

struct entry {
	struct perf_event_header header;
	int32_t pid;
	struct build_id id;
};

static struct build_id make_id(const void *bytes, ssize_t size)
{
	struct build_id id = {};

	if (size > 0 && size <= BUILD_ID_SIZE) {
		memcpy(id.bytes, bytes, size);
		id.size = size;
	}
	return id;
}

static struct build_id read_kernel(void)
{
	int fd __close = open("/sys/kernel/notes", O_RDONLY | O_CLOEXEC);
	Elf64_Nhdr note;

	for (off_t at = 0; pread(fd, &note, sizeof(note), at) == sizeof(note);
	     at += (off_t)sizeof(note) + roundup(note.n_namesz, 4) + roundup(note.n_descsz, 4)) {
		char body[sizeof(ELF_NOTE_GNU) + BUILD_ID_SIZE];

		if (note.n_type == NT_GNU_BUILD_ID &&
		    pread(fd, body, sizeof(body), at + (off_t)sizeof(note)) > 0 &&
		    !memcmp(body, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			return make_id(body + sizeof(ELF_NOTE_GNU), note.n_descsz);
	}
	return (struct build_id){};
}

/* Ends @elf, which may be NULL. */
static struct build_id read_elf(Elf *elf)
{
	const void *bytes = NULL;
	ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
	struct build_id id = make_id(bytes, size);

	elf_end(elf);
	return id;
}

/* Is @path a regular file with @inode, or with any if that is 0? */
static bool is_file(const char *path, uint64_t inode)
{
	struct stat file;

	return !stat(path, &file) && S_ISREG(file.st_mode) && (!inode || file.st_ino == inode);
}

struct build_id build_id_read(const char *name)
{
	int fd __close = -1;

	elf_version(EV_CURRENT);
	if (!strcmp(name, KERNEL_NAME))
		return read_kernel();
	if (!strcmp(name, VDSO_NAME))
		return read_elf(elf_memory((char *)process_own_vdso(), process_own_vdso_size()));
	if (!is_file(name, 0))
		return (struct build_id){};
	fd = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	return read_elf(elf_begin(fd, ELF_C_READ, NULL));
}

/* Older perfs pad a short id with zeros, so the sizes may differ. */
bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}

char *build_id_text(const struct build_id *id)
{
	char *text = xzalloc(2 * BUILD_ID_SIZE + 1);

	for (size_t i = 0; i < id->size; i++)
		sprintf(text + 2 * i, "%02x", id->bytes[i]);
	return text;
}

const char *build_id_parse(const char *text, struct build_id *id)
{
	*id = (struct build_id){};
	for (; id->size < BUILD_ID_SIZE && isxdigit((unsigned char)text[0]) &&
	       isxdigit((unsigned char)text[1]);
	     text += 2)
		id->bytes[id->size++] = strtoul((char[]){ text[0], text[1], '\0' }, NULL, 16);
	return text;
}

bool code_mapping_parse(struct code_mapping *mapping, const char *record, size_t size)
{
	struct mmap_record raw = {};
	size_t name_at;
	char *name;

	memcpy(&raw.header, record, sizeof(raw.header));
	name_at = raw.header.type == PERF_RECORD_MMAP2 ? sizeof(raw)
						       : offsetof(struct mmap_record, device);
	if ((raw.header.type != PERF_RECORD_MMAP && raw.header.type != PERF_RECORD_MMAP2) ||
	    size <= name_at || (raw.header.misc & PERF_RECORD_MISC_MMAP_DATA))
		return false;
	memcpy(&raw, record, name_at);
	name = xstrndup(record + name_at, MIN(size - name_at, PATH_MAX));
	/* The name of its first symbol follows. */
	if (text_after(name, KERNEL_NAME))
		name[strlen(KERNEL_NAME)] = '\0';
	*mapping = (struct code_mapping){
		.name = name,
		.pid = raw.pid,
		.cpu_mode = raw.header.misc & PERF_RECORD_MISC_CPUMODE_MASK,
		.start = raw.start,
		.end = raw.start + raw.length,
	};
	if (raw.header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		mapping->id = make_id(raw.id, raw.id_size);
	else
		mapping->inode = raw.inode;
	return true;
}

static void add_entry(struct build_ids *ids, const struct binary *binary)
{
	size_t name_size = roundup(strlen(binary->name) + 1, NAME_ALIGNMENT);
	char *padded __free = xzalloc(name_size);
	struct entry entry = {
		.header = { .misc = binary->cpu_mode | MISC_BUILD_ID_SIZE,
			    .size = sizeof(entry) + name_size },
		.pid = -1,
		.id = binary->id,
	};

	snprintf(padded, name_size, "%s", binary->name);
	bytes_add(&ids->section, &entry, sizeof(entry));
	bytes_add(&ids->section, padded, name_size);
}

static bool is_binary(const struct code_mapping *mapping)
{
	/* A 32-bit process has another vdso than ours. */
	if (!strcmp(mapping->name, VDSO_NAME))
		return mapping->start > UINT32_MAX;
	return !strcmp(mapping->name, KERNEL_NAME) ||
	       (mapping->name[0] == '/' && mapping->name[1] != '/');
}

static struct build_id find_id(const struct code_mapping *mapping, const char *mapped)
{
	if (mapping->id.size)
		return mapping->id;
	if (*mapping->name != '/' || is_file(mapping->name, mapping->inode))
		return build_id_read(mapping->name);
	return is_file(mapped, mapping->inode) ? build_id_read(mapped) : (struct build_id){};
}

int build_ids_note(struct build_ids *ids, const struct code_mapping *mapping)
{
	struct binary binary = { .cpu_mode = mapping->cpu_mode };

	if (!is_binary(mapping))
		return -1;
	for (size_t i = 0; i < ids->binaries.count; i++)
		if (!strcmp(ids->binaries.items[i].name, mapping->name))
			return (int)i;
	if (ids->binaries.count == MAX_BUILD_IDS)
		return -1;
	binary.name = xstrdup(mapping->name);
	binary.mapped = xformat("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, mapping->pid,
				mapping->start, mapping->end);
	binary.id = find_id(mapping, binary.mapped);
	if (binary.id.size && strcmp(binary.name, VDSO_NAME) != 0)
		add_entry(ids, &binary);
	list_add(&ids->binaries, binary);
	return (int)ids->binaries.count - 1;
}

void build_ids_list_vdso(struct build_ids *ids, const struct binary *vdso)
{
	add_entry(ids, vdso);
}

void build_ids_free(struct build_ids *ids)
{
	for (size_t i = 0; i < ids->binaries.count; i++) {
		free(ids->binaries.items[i].name);
		free(ids->binaries.items[i].mapped);
	}
	free(ids->binaries.items);
	bytes_free(&ids->section);
}
