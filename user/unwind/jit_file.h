/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding one process's /tmp/perf-PID.map, and reading what is added to it. */
#ifndef PERFGATE_UNWIND_JIT_FILE_H
#define PERFGATE_UNWIND_JIT_FILE_H

#include <sys/types.h>

#include "unwind/perf_map.h"

struct jit_file {
	/* In perfgate's pid namespace, and in the process's own, which names the file. */
	pid_t pid, own_pid;
	/* As last seen, for when the process has gone. */
	uid_t real_uid, effective_uid;
	/* On CLOCK_BOOTTIME. What was written before this is an earlier program's. */
	uint64_t born_ns;
	/* The process's /tmp, and the map; each -1 until it is found. */
	int directory, fd;
	/* Where this program's lines begin, how far they have been read, and when. */
	uint64_t first_offset, offset, read_ns;
	/* The bytes before the offset, to notice a file that was truncated and has grown again. */
	char tail[64];
	size_t tail_size;
	struct perf_map_parser parser;
};

void jit_file_init(struct jit_file *file, pid_t pid, pid_t own_pid, uint64_t born_ns);
/* Look for the process's /tmp anew. If that fails, the last one stays. Returns 0 or -errno. */
int jit_file_find_directory(struct jit_file *file);
/* A child starts with its parent's /tmp and user. */
void jit_file_inherit(struct jit_file *file, const struct jit_file *parent);

/* Open the map if it is new or was replaced, and return true. *@problem is why it was refused. */
bool jit_file_open(struct jit_file *file, const char **problem);
/* The process has run another program since @born_ns, which may append to the same file. */
void jit_file_exec(struct jit_file *file, uint64_t born_ns);
/* If what has been read is no longer there, go back to the start and return true. */
bool jit_file_rewind(struct jit_file *file);
/* Visit some of the new lines. Returns whether there may be more. */
bool jit_file_read(struct jit_file *file, perf_map_visitor *visit, void *context);
void jit_file_close(struct jit_file *file);

#endif
