/* SPDX-License-Identifier: GPL-2.0-only */
/* The text of /tmp/perf-PID.map: a line "START SIZE TEXT" for each piece of generated code. */
#ifndef PERFGATE_UNWIND_PERF_MAP_H
#define PERFGATE_UNWIND_PERF_MAP_H

#include "util/bytes.h"

#define MAX_PERF_MAP_LINE 8192
#define MAX_PERF_MAP_CODE (64 << 20)

struct perf_map_line {
	uint64_t start, end;
	const char *text;
};

/* A zeroed one is at the start of a line. */
struct perf_map_parser {
	struct bytes partial;
	/* Lines past the limits above. Others that do not parse are the rest of a name with a newline. */
	uint64_t nr_oversized;
};

typedef void perf_map_visitor(void *context, const struct perf_map_line *line);

/* Visit the lines that these bytes complete. */
void perf_map_parse(struct perf_map_parser *parser, const char *bytes, size_t size,
		    perf_map_visitor *visit, void *context);

/* The function's name alone, in a text of CPython's or V8's; otherwise all of it. To be freed. */
char *perf_map_function(const char *text);
/* The text without V8's prefix, which differs between the tiers of one function. */
const char *perf_map_without_tier(const char *text);

#endif
