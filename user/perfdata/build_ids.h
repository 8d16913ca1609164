/* SPDX-License-Identifier: GPL-2.0-only */
/* The build ids of the files that a recording maps, which perf leaves out of a pipe. */
#ifndef PERFGATE_PERFDATA_BUILD_IDS_H
#define PERFGATE_PERFDATA_BUILD_IDS_H

#include "util/bytes.h"
#include "util/list.h"

#define MAX_BUILD_IDS 4096

/* A zeroed one has none. */
struct build_ids {
	/* As perf.data has them. */
	struct bytes section;
	/* The paths that have been tried. */
	struct strings paths;
};

/* If @record maps a new file's code, read its id now, while the file is still there. */
void build_ids_note(struct build_ids *ids, const char *record, size_t size);
void build_ids_free(struct build_ids *ids);

#endif
