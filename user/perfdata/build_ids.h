/* SPDX-License-Identifier: GPL-2.0-only */
/* The build ids of the files that a recording maps, which perf leaves out of a pipe. */
#ifndef PERFGATE_PERFDATA_BUILD_IDS_H
#define PERFGATE_PERFDATA_BUILD_IDS_H

#include "util/bytes.h"
#include "util/list.h"

#define MAX_BUILD_IDS 4096
#define BUILD_ID_SIZE 20
#define KERNEL_NAME "[kernel.kallsyms]"
#define VDSO_NAME "[vdso]"

/* Its size is 0 if there is none. */
struct build_id {
	uint8_t bytes[BUILD_ID_SIZE];
	uint32_t size;
};

struct binary {
	/* A path as the process saw it, KERNEL_NAME or VDSO_NAME. */
	char *name;
	/* A path under /proc that reaches it even if it is replaced, or in another mount namespace. */
	char *mapped;
	struct build_id id;
	uint16_t cpu_mode;
};

/* A zeroed one has none. */
struct build_ids {
	/* As perf.data has them. */
	struct bytes section;
	/* All that have been tried, with an id or without. */
	struct {
		struct binary *items;
		size_t count;
	} binaries;
};

/* Of a binary as it is now. @name is a path, KERNEL_NAME or VDSO_NAME. */
struct build_id build_id_read(const char *name);
bool build_id_equal(const struct build_id *a, const struct build_id *b);
/* In hexadecimal, to be freed. */
char *build_id_text(const struct build_id *id);
/* Returns what follows the digits. */
const char *build_id_parse(const char *text, struct build_id *id);

/* What a record says of the code that it maps. */
struct code_mapping {
	/* To be freed. */
	char *name;
	uint32_t pid;
	uint16_t cpu_mode;
	uint64_t start, end;
	/* At most one of these two is given. */
	uint64_t inode;
	struct build_id id;
};

/* False, with nothing to free, unless @record maps code. */
bool code_mapping_parse(struct code_mapping *mapping, const char *record, size_t size);

/*
 * Returns the binary's place in the list, or -1 if it has none. A new one's id is read now, while
 * the file is still there, and all but the vdso's go in the section.
 */
int build_ids_note(struct build_ids *ids, const struct code_mapping *mapping);
/* perf reads a vdso that the section lists only from its cache, so it must be there first. */
void build_ids_list_vdso(struct build_ids *ids, const struct binary *vdso);
void build_ids_free(struct build_ids *ids);

#endif
