/* SPDX-License-Identifier: GPL-2.0-only */
/* Compiling the globs that --if compares text with. */
#ifndef PERFGATE_PROBE_GLOBS_H
#define PERFGATE_PROBE_GLOBS_H

#include "bpf/shared/values.h"

/* Compile the text from @start to @end. Returns NULL, or a message about the byte at *@at. */
const char *glob_compile(struct glob_code *glob, const char *start, const char *end,
			 const char **at);

#endif
