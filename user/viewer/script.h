/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading what perf script prints. It escapes nothing, so a name may span lines. */
#ifndef PERFGATE_VIEWER_SCRIPT_H
#define PERFGATE_VIEWER_SCRIPT_H

#include <stdint.h>

#include "util/list.h"

#define SCRIPT_FIELDS_UNTIMED "comm,tid,period,event,ip,sym,dso"
#define SCRIPT_FIELDS SCRIPT_FIELDS_UNTIMED ",time"

/* The first byte of a frame. Its name follows. */
enum frame_kind {
	FRAME_THREAD = 't',
	FRAME_USER = 'u',
	FRAME_KERNEL = 'k',
};

struct script_record {
	int tid;
	uint64_t time_ns;
	/* NULL if this is no sample, but the thread's return to a CPU. */
	char *event;
	uint64_t period;
	/* The thread, and then the call chain as printed. */
	struct strings frames;
	/* The files of those frames: those that gave a name, and those that gave none. */
	struct strings named_files, nameless_files;
};

typedef void (*script_fn)(void *context, const struct script_record *record);

/* If @untimed, every record's time is 0. Returns the number of lines that could not be parsed. */
size_t script_parse(FILE *stream, bool untimed, script_fn take, void *context);

#endif
