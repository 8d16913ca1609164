/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling whether a recording that has lost its id, as to perf inject, is a windows file's. */
#ifndef PERFGATE_PERFDATA_REWRITTEN_H
#define PERFGATE_PERFDATA_REWRITTEN_H

#include "perfdata/records.h"
#include "perfdata/windows_reader.h"

/* A zeroed one is empty, and matches nothing. */
struct rewritten {
	struct byte_range bytes;
};

/* Leaves it empty if @path cannot be mapped. */
void rewritten_open(struct rewritten *recording, const char *path);
void rewritten_close(struct rewritten *recording);

/* Quick: did perf start shortly before @start_ns? Any may have, if @start_ns is 0. */
bool rewritten_began_by(const struct rewritten *recording, uint64_t start_ns);
/* That, and has each of the windows exactly the number of samples that its line gives? */
bool rewritten_matches(const struct rewritten *recording, const struct windows_file *file);

#endif
