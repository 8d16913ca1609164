// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <time.h>
#include <unictype.h>
#include <unistr.h>

#include "util/memory.h"
#include "viewer/shown.h"

#define NS_PER_SECOND 1000000000
#define UNSEEN_CATEGORIES \
	(UC_CATEGORY_MASK_Cc | UC_CATEGORY_MASK_Cf | UC_CATEGORY_MASK_Zl | UC_CATEGORY_MASK_Zp)

static struct shown marked_duration(const char *mark, uint64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double value = (double)ns;
	struct shown shown;
	size_t unit = 0;

	for (; value >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	snprintf(shown.text, sizeof(shown.text), "%s%.*f %s", mark,
		 unit ? (value < 99.95) + (value < 9.995) : 0, value, units[unit]);
	return shown;
}

struct shown duration(uint64_t ns)
{
	return marked_duration("", ns);
}

struct shown wall_time(const struct windows_file *file, uint64_t ns)
{
	return marked_duration(file->lower_bounds ? ">=" : "", ns);
}

struct local_time local_time(uint64_t unix_ns)
{
	time_t seconds = (time_t)(unix_ns / NS_PER_SECOND);
	struct local_time local;
	struct tm tm = {};
	size_t length;

	localtime_r(&seconds, &tm);
	strftime(local.date, sizeof(local.date), "%F", &tm);
	strftime(local.zone, sizeof(local.zone), "%z", &tm);
	length = strftime(local.time, sizeof(local.time), "%T", &tm);
	snprintf(local.time + length, sizeof(local.time) - length, ".%06u",
		 (unsigned int)(unix_ns % NS_PER_SECOND / 1000));
	return local;
}

static char *escape(const char *text, size_t length, bool quoted)
{
	char *escaped = xzalloc(length * strlen("\\x00") + 1), *at = escaped;

	for (size_t i = 0; i < length;) {
		ucs4_t code;
		int size = u8_mbtouc(&code, (const uint8_t *)text + i, length - i);

		if (code == '\n')
			at = stpcpy(at, quoted ? "\\n" : "\n");
		else if (code == '\t')
			at = stpcpy(at, "\\t");
		else if (quoted && (code == '"' || code == '\\'))
			at += sprintf(at, "\\%c", text[i]);
		else if (!uc_is_general_category_withtable(code, UNSEEN_CATEGORIES))
			at = mempcpy(at, text + i, size);
		else
			at += sprintf(at, size == 1 ? "\\x%02x" : "\\u{%x}", code);
		i += size;
	}
	return escaped;
}

char *shown_lines(const char *text)
{
	return escape(text, strlen(text), false);
}

char *shown_label(const struct kept_window *window)
{
	const json_t *label = window->label;
	char *text __free = NULL;

	if (!label)
		return xstrdup(window->label_unreadable ? "(unreadable)" : "(none)");
	if (json_is_integer(label))
		return xformat("%" JSON_INTEGER_FORMAT, json_integer_value(label));
	text = escape(json_string_value(label), json_string_length(label), true);
	return xformat("\"%s\"%s", text, window->label_cut ? " (cut)" : "");
}
