// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "unwind/perf_map.h"
#include "util/text.h"

/* Returns what follows the number and its blanks, or NULL. */
static const char *parse_hex(const char *text, uint64_t *number)
{
	char *end;

	if (!text || !isxdigit((unsigned char)*text))
		return NULL;
	errno = 0;
	*number = strtoull(text, &end, 16);
	return !errno && isblank((unsigned char)*end) ? end + strspn(end, " \t") : NULL;
}

static void end_line(struct perf_map_parser *parser, perf_map_visitor *visit, void *context)
{
	struct bytes *partial = &parser->partial;
	size_t length = partial->size;
	struct perf_map_line line = {};
	uint64_t size = 0;

	if (length && partial->at[length - 1] == '\r')
		partial->size--;
	bytes_add(partial, "", 1);
	partial->size = 0;
	line.text = parse_hex(parse_hex(partial->at, &line.start), &size);
	if (!line.text || !size)
		return;
	line.end = line.start + size;
	if (length > MAX_PERF_MAP_LINE || size > MAX_PERF_MAP_CODE || line.end < line.start)
		parser->nr_oversized++;
	else
		visit(context, &line);
}

void perf_map_parse(struct perf_map_parser *parser, const char *bytes, size_t size,
		    perf_map_visitor *visit, void *context)
{
	const char *end = bytes + size;

	while (bytes < end) {
		size_t room = MAX_PERF_MAP_LINE + 1 - parser->partial.size;
		const char *newline;

		/* A writer that goes on after its file was truncated leaves a hole. */
		if (!parser->partial.size && !*bytes) {
			bytes++;
			continue;
		}
		newline = memchr(bytes, '\n', end - bytes);
		if (newline != bytes)
			bytes_add(&parser->partial, bytes,
				  MIN((size_t)((newline ?: end) - bytes), room));
		if (!newline)
			return;
		end_line(parser, visit, context);
		bytes = newline + 1;
	}
}

const char *perf_map_without_tier(const char *text)
{
	static const char *const prefixes[] = { "JS:", "LazyCompile:", "Function:",
						"InterpretedFunction:" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		const char *rest = text_after(text, prefixes[i]);

		if (rest)
			return rest + strspn(rest, "~^+*'");
	}
	return text;
}

char *perf_map_function(const char *text)
{
	const char *name = text_after(text, "py::"), *blank;

	if (name)
		return xstrndup(name, strcspn(name, ":"));
	name = perf_map_without_tier(text);
	if (name == text)
		return xstrdup(text);
	/* "NAME FILE:LINE:COLUMN", where FILE may have blanks, and NAME may be "get size". */
	blank = strchrnul(name, ' ');
	if ((text_after(name, "get ") || text_after(name, "set ")) &&
	    blank[1 + strcspn(blank + 1, " /:")] == ' ')
		blank = strchr(blank + 1, ' ');
	return xstrndup(name, blank - name);
}
