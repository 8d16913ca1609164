/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading what people type, and showing it back safely. */
#ifndef PERFGATE_UTIL_TEXT_H
#define PERFGATE_UTIL_TEXT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* What follows @prefix in @text, or NULL if @text does not start with it. */
const char *text_after(const char *text, const char *prefix);

/* A whole decimal number from 0 to @max, and nothing else. */
bool text_to_number(const char *text, long max, long *number);

/* "5ms", "0.5 s". Returns NULL, or what is wrong with @text. */
const char *text_to_duration(const char *text, uint64_t *ns);
bool text_is_unit(const char *text);

/* "5", "0.5%", "5 %": above 0, and at most 100. */
bool text_to_percent(const char *text, double *percent);

/* Replace control characters but those in @keep with '?'. */
void text_mask_controls(char *text, const char *keep);

/* The first of these bytes that is no part of a UTF-8 character, or NULL. */
const char *text_find_invalid_utf8(const char *text, size_t length);

/* A JSON string, with '?' for each byte that is not UTF-8. */
json_t *text_to_json(const char *text);

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* The nearest of the names offered to a mistyped one. */
struct suggestion {
	const char *typed;
	size_t distance;
	char best[128];
};

void suggestion_offer(struct suggestion *suggestion, const char *name);
/* Take @name, however far it is, until a near one is offered. */
void suggestion_settle_for(struct suggestion *suggestion, const char *name);
/* "did you mean PREFIXname?", or @otherwise if nothing was near. Free it. */
char *suggestion_hint(const struct suggestion *suggestion, const char *prefix,
		      const char *otherwise);

#endif
