// SPDX-License-Identifier: GPL-2.0-only
/* jansson quotes the strings alone: a whole line takes it ten times as long. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "sieve/window_line.h"
#include "util/text.h"

/* Of any one piece. An event's name is added apart. */
#define PIECE_SIZE 2048

static __printf(2, 3) void add(struct bytes *lines, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	lines->size += vsnprintf(bytes_reserve(lines, PIECE_SIZE), PIECE_SIZE, format, args);
	va_end(args);
}

static void add_text(struct bytes *lines, const char *key, const char *text)
{
	json_auto_t *value = text_to_json(text);

	add(lines, ",\"%s\":", key);
	lines->size +=
		json_dumpb(value, bytes_reserve(lines, PIECE_SIZE), PIECE_SIZE, JSON_ENCODE_ANY);
}

static void add_flag(struct bytes *lines, const char *key, bool set)
{
	if (set)
		add(lines, ",\"%s\":true", key);
}

static void add_label_text(struct bytes *lines, const struct label *label)
{
	size_t size = MIN(label->size, MAX_LABEL_SIZE);
	char *text __free = NULL;

	/* Do not cut a UTF-8 character in two: at most three bytes continue one. */
	while (size < label->size && size > MAX_LABEL_SIZE - 3 &&
	       (label->text[size] & 0xc0) == 0x80)
		size--;
	text = xstrndup(label->text, size);
	add_text(lines, "label", text);
	add_flag(lines, "label_cut", size < label->size);
}

static void add_label(struct bytes *lines, const struct label *label)
{
	if (label->kind == LABEL_TEXT)
		add_label_text(lines, label);
	else if (label->kind == LABEL_UNREADABLE)
		add_flag(lines, "label_unreadable", true);
	/* Many readers of JSON hold no such number. */
	else if (label->kind == LABEL_UNSIGNED && label->number > INT64_MAX)
		add(lines, ",\"label\":\"%llu\"", label->number);
	else
		add(lines, ",\"label\":%" PRId64, (int64_t)label->number);
}

static void add_samples_by_event(struct bytes *lines, const struct timed_window *window,
				 const struct strings *events)
{
	const char *separator = "";

	add(lines, ",\"samples_by_event\":{");
	for (size_t i = 0; window->samples_by_event && i < events->count; i++) {
		if (!window->samples_by_event[i])
			continue;
		add(lines, "%s", separator);
		bytes_add(lines, events->items[i], strlen(events->items[i]));
		add(lines, ":%" PRIu64, window->samples_by_event[i]);
		separator = ",";
	}
	add(lines, "}");
}

void window_line_add(struct bytes *lines, const struct timed_window *window,
		     const struct line_context *context)
{
	static const char *const outcomes[] = { "open", "closed", "abandoned" };
	uint64_t off_cpu = window_off_cpu(window), waiting = MIN(window->waited, off_cpu);

	add(lines, "{\"start_ns\":%" PRIu64 ",\"end_ns\":%" PRIu64 ",\"pid\":%u,\"tid\":%u",
	    window->start, window->end, window->pid, window->tid);
	add_text(lines, "thread", window->thread);
	add(lines,
	    ",\"on_cpu_ns\":%" PRIu64 ",\"off_cpu_ns\":%" PRIu64 ",\"samples\":%" PRIu64
	    ",\"blocked_samples\":%" PRIu64 ",\"outcome\":\"%s\",\"start_unix_ns\":%" PRIu64,
	    window->end - window->start - off_cpu, off_cpu, window->samples,
	    window->blocked_samples, outcomes[window->outcome],
	    window->start + context->to_unix_ns);
	if (window->waited != WAIT_UNKNOWN)
		add(lines, ",\"sleeping_ns\":%" PRIu64 ",\"waiting_ns\":%" PRIu64,
		    off_cpu - waiting, waiting);
	add_samples_by_event(lines, window, &context->events);
	if (window->label)
		add_label(lines, window->label);
	if (window->keyed)
		add(lines, ",\"key\":\"0x%" PRIx64 "\"", window->key);
	add_flag(lines, "typical", window->typical);
	add_flag(lines, "everyone", window->covered_tid == EVERYONE);
	add_flag(lines, "inherited", window->inherited);
	add(lines, "}\n");
}
