// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <unistr.h>

#include "util/memory.h"
#include "util/text.h"

#define DIGITS "0123456789"
#define MAX_DURATION_NS (366 * 24 * 3600e9)

const char *text_after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) ? NULL : text + length;
}

bool text_to_number(const char *text, long max, long *number)
{
	if (!*text || text[strspn(text, DIGITS)])
		return false;
	errno = 0;
	*number = strtol(text, NULL, 10);
	return !errno && *number <= max;
}

/* Spaces, and the no-break ones that pasted text puts before a unit. */
static const char *skip_spaces(const char *text)
{
	for (;;) {
		const char *next = isspace((unsigned char)*text) ? text + 1 : NULL;

		next = next ?: text_after(text, "\xc2\xa0") ?: text_after(text, "\xe2\x80\xaf");
		if (!next)
			return text;
		text = next;
	}
}

static double unit_in_ns(const char *text)
{
	/* The micro sign and the Greek mu look alike. */
	static const struct {
		const char *name;
		double ns;
	} units[] = {
		{ "ns", 1 },  { "us", 1e3 },  { "µs", 1e3 }, { "μs", 1e3 },   { "ms", 1e6 },
		{ "s", 1e9 }, { "sec", 1e9 }, { "m", 60e9 }, { "min", 60e9 }, { "h", 3600e9 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		size_t length = strlen(units[i].name);

		if (!strncasecmp(text, units[i].name, length) && !*skip_spaces(text + length))
			return units[i].ns;
	}
	return 0;
}

/* Skip digits, with at most one decimal point among them. */
static const char *skip_decimal(const char *text)
{
	text += strspn(text, DIGITS);
	return *text == '.' ? text + 1 + strspn(text + 1, DIGITS) : text;
}

bool text_to_percent(const char *text, double *percent)
{
	const char *start = skip_spaces(text), *end = skip_spaces(skip_decimal(start));

	*percent = strtod(start, NULL);
	return !*skip_spaces(end + (*end == '%')) && *percent > 0 && *percent <= 100;
}

bool text_is_unit(const char *text)
{
	return unit_in_ns(text) > 0;
}

const char *text_to_duration(const char *text, uint64_t *ns)
{
	const char *start = skip_spaces(text), *end = skip_decimal(start);
	double value;

	if (*end == ',')
		return "has a comma; use a point for decimals, and nothing between thousands";
	if (end == start || (*start == '.' && end == start + 1))
		return "is not a number with a unit: ns, us, ms, s, m or h";
	value = unit_in_ns(skip_spaces(end));
	if (!value)
		return "needs one unit after the number: ns, us, ms, s, m or h";
	value = value * strtod(start, NULL) + 0.5;
	if (value < 1)
		return "must be above zero";
	if (value > MAX_DURATION_NS)
		return "is more than a year";
	*ns = (uint64_t)value;
	return NULL;
}

void text_mask_controls(char *text, const char *keep)
{
	for (; *text; text++)
		if (iscntrl((unsigned char)*text) && !strchr(keep, *text))
			*text = '?';
}

const char *text_find_invalid_utf8(const char *text, size_t length)
{
	return (const char *)u8_check((const uint8_t *)text, length);
}

json_t *text_to_json(const char *text)
{
	char *copy __free = xstrdup(text);
	const char *at = copy, *end = copy + strlen(copy);

	while ((at = text_find_invalid_utf8(at, end - at)))
		copy[at - copy] = '?';
	return json_string(copy);
}

/* Edits from @a to @b, ignoring case. A swap of neighbours is one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	size_t rows[3][sizeof(((struct suggestion *)NULL)->best)];

	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *before = rows[(i + 1) % 3];

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			size_t differ = strncasecmp(&a[i - 1], &b[j - 1], 1) != 0;

			row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + differ);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = MIN(row[j], before[j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
	size_t typed_length = strlen(suggestion->typed), length = strlen(name);
	size_t allowed = typed_length < 6 ? 1 : 2, distance;

	if (length >= sizeof(suggestion->best) || length > typed_length + allowed ||
	    typed_length > length + allowed)
		return;
	distance = edit_distance(suggestion->typed, typed_length, name, length);
	if (distance > allowed || (suggestion->best[0] && distance >= suggestion->distance))
		return;
	suggestion->distance = distance;
	memcpy(suggestion->best, name, length + 1);
}

void suggestion_settle_for(struct suggestion *suggestion, const char *name)
{
	/* Rank it so that only a name at most one edit away replaces it. */
	suggestion->distance = 2;
	snprintf(suggestion->best, sizeof(suggestion->best), "%s", name);
}

char *suggestion_hint(const struct suggestion *suggestion, const char *prefix,
		      const char *otherwise)
{
	if (!suggestion->best[0])
		return xstrdup(otherwise);
	return xformat("did you mean %s%s?", prefix, suggestion->best);
}
