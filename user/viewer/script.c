// SPDX-License-Identifier: GPL-2.0-only
/*
 * A sample is either a line that ends in one frame, or a line, a frame on each further line, and
 * an empty line. A thread's switch is a line.
 *
 *	THREAD TID SECONDS.NANOSECONDS: PERIOD EVENT: ADDRESS SYMBOL (FILE)
 *	THREAD TID SECONDS.NANOSECONDS: PERF_RECORD_SWITCH IN
 *
 * A recording without timestamps gives the first form, less the time.
 */
#include <limits.h>
#include <string.h>

#include "util/progress.h"
#include "util/text.h"
#include "viewer/script.h"

#define THREAD_WIDTH 16
#define ADDRESS_WIDTH 16
/* So that a frame with no end cannot swallow the rest of the recording. */
#define MAX_FRAME_LINES 64
#define UNKNOWN "[unknown]"

struct parser {
	FILE *stream;
	/* The next line, without its newline; not valid once ended. */
	char *line;
	size_t size;
	bool ended;
	bool untimed;
};

static void advance(struct parser *parser)
{
	parser->ended = getline(&parser->line, &parser->size, parser->stream) < 0;
	if (!parser->ended)
		parser->line[strcspn(parser->line, "\n")] = '\0';
}

/* Move the next line to the end of *@text, which may be NULL. */
static void take_line(struct parser *parser, char **text)
{
	char *before __free = *text;

	*text = before ? xformat("%s\n%s", before, parser->line) : xstrdup(parser->line);
	advance(parser);
}

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " ");
}

/* Digits and then @after. Returns what follows, or NULL, as it does if @text is NULL. */
static const char *read_number(const char *text, const char *after, uint64_t *number)
{
	size_t digits;

	if (!text)
		return NULL;
	text = skip_blanks(text);
	digits = strspn(text, "0123456789");
	*number = strtoull(text, NULL, 10);
	return digits ? text_after(text + digits, after) : NULL;
}

static const char *read_tid_and_time(const char *text, bool untimed, struct script_record *record)
{
	/* A task that is being reaped has no id. */
	const char *reaped = text_after(skip_blanks(text), "-1 "), *fraction;
	uint64_t tid = 0, seconds, ns;

	text = reaped ?: read_number(text, " ", &tid);
	if (tid > INT_MAX)
		return NULL;
	record->tid = reaped ? -1 : (int)tid;
	/* With no time, only the period that follows shows that this number was the id. */
	if (untimed)
		return read_number(text, " ", &record->period) ? text : NULL;
	fraction = read_number(text, ".", &seconds);
	text = read_number(fraction, ": ", &ns);
	if (!text || text - fraction != strlen("123456789: "))
		return NULL;
	record->time_ns = seconds * 1000000000 + ns;
	return text;
}

/* Returns what follows the time. Goes backwards, since a name may itself look like a time. */
static const char *read_heading(const char *text, bool untimed, struct script_record *record)
{
	for (size_t end = strnlen(text, THREAD_WIDTH) + 1; end--;) {
		const char *rest =
			text[end] == ' ' ? read_tid_and_time(text + end, untimed, record) : NULL;
		const char *name = skip_blanks(text);
		int length = (int)(text + end - name);

		if (!rest)
			continue;
		while (length > 0 && name[length - 1] == ' ')
			length--;
		strings_take(&record->frames,
			     length > 0 ? xformat("%c%.*s", FRAME_THREAD, length, name)
					: xformat("%c[unnamed]", FRAME_THREAD));
		return rest;
	}
	return NULL;
}

static bool starts_frame(const char *line)
{
	return *line == '\t' && strspn(line + 1, " 0123456789abcdef") > ADDRESS_WIDTH &&
	       line[ADDRESS_WIDTH] != ' ' && line[ADDRESS_WIDTH + 1] == ' ';
}

/* Where " (FILE)" starts, or NULL. Both a symbol and a path may hold " (" too. */
static const char *find_file(const char *text)
{
	const char *last = NULL, *last_path = NULL;

	for (const char *at = text; (at = strstr(at, " (")); at++) {
		last = at;
		if (at[2] == '/' || !strcmp(at, " (inlined)"))
			last_path = at;
	}
	return last && last[strlen(last) - 1] == ')' ? last_path ?: last : NULL;
}

/* @text is " (FILE)". Neighbouring frames mostly share theirs. */
static void add_file(struct strings *files, const char *text)
{
	const char *file = text + strlen(" ("), *rest;

	rest = files->count ? text_after(file, files->items[files->count - 1]) : NULL;
	if (!rest || strcmp(rest, ")") != 0)
		strings_take(files, xstrndup(file, strlen(file) - 1));
}

static char *name_frame(const char *text, struct script_record *record)
{
	char *symbol;
	char kind = strtoull(text, &symbol, 16) >> 63 ? FRAME_KERNEL : FRAME_USER;
	const char *file, *base;

	symbol += *symbol == ' ';
	file = find_file(symbol);
	if (!file)
		return xformat("%c" UNKNOWN, kind);
	if (file != symbol && text_after(symbol, UNKNOWN) != file) {
		add_file(&record->named_files, file);
		return xformat("%c%.*s", kind, (int)(file - symbol), symbol);
	}
	add_file(&record->nameless_files, file);
	/* With no symbol, name the frame after its file. */
	base = basename(file + strlen(" ("));
	return xformat(*base == '[' ? "%c%.*s" : "%c[%.*s]", kind, (int)strlen(base) - 1, base);
}

static void read_frame(struct parser *parser, const char *start, bool in_chain,
		       struct script_record *record)
{
	char *text __free = start ? xstrdup(start) : NULL;

	if (!text)
		take_line(parser, &text);
	for (int lines = 1; lines < MAX_FRAME_LINES && !parser->ended; lines++) {
		if (find_file(text) && (!in_chain || !*parser->line || starts_frame(parser->line)))
			break;
		take_line(parser, &text);
	}
	strings_take(&record->frames, name_frame(text, record));
}

static bool read_sample(struct parser *parser, const char *text, struct script_record *record)
{
	const char *event = read_number(text, " ", &record->period);
	const char *end = event ? strstr(event, ": ") : NULL;

	if (!end)
		return false;
	event = skip_blanks(event);
	record->event = xstrndup(event, end - event);
	if (*skip_blanks(end + 1)) {
		read_frame(parser, end + 1, false, record);
		return true;
	}
	while (!parser->ended && starts_frame(parser->line))
		read_frame(parser, NULL, true, record);
	if (!parser->ended && !*parser->line)
		advance(parser);
	return true;
}

static void record_free(struct script_record *record)
{
	free(record->event);
	strings_free(&record->frames);
	strings_free(&record->named_files);
	strings_free(&record->nameless_files);
}

static bool read_record(struct parser *parser, script_fn take, void *context)
{
	struct script_record record __cleanup(record_free) = {};
	char *text __free = NULL;
	const char *rest, *direction;

	/* A line too short for a record is the start of a thread's name. */
	do
		take_line(parser, &text);
	while (!parser->ended && strlen(text) < THREAD_WIDTH);
	rest = read_heading(text, parser->untimed, &record);
	if (!rest)
		return false;
	direction = text_after(rest, "PERF_RECORD_SWITCH");
	if (!direction && !read_sample(parser, rest, &record))
		return text_after(rest, "PERF_RECORD_");
	if (!direction || text_after(direction + strcspn(direction, " "), " IN"))
		take(context, &record);
	return true;
}

size_t script_parse(FILE *stream, bool untimed, script_fn take, void *context)
{
	struct parser parser = { .stream = stream, .untimed = untimed };
	size_t skipped = 0;

	/* perf may be long over its first line, and that time counts too. */
	progress_show("waiting for perf", 0, 0);
	advance(&parser);
	for (uint64_t records = 0; !parser.ended; records++) {
		progress_show("records unwound and named by perf", records, 0);
		skipped += !read_record(&parser, take, context);
	}
	progress_end();
	free(parser.line);
	return skipped;
}
