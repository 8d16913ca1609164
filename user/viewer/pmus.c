// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf has written PMU/EVENT:MODIFIERS/, and later PMU/EVENT/MODIFIERS and
 * PMU/EVENT,TERMS/MODIFIERS.
 */
#include <string.h>

#include "util/text.h"
#include "viewer/pmus.h"

static bool is_on_core_pmu(const char *name)
{
	static const char *const prefixes[] = { "cpu_", "armv", "apple_" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (text_after(name, prefixes[i]))
			return true;
	return false;
}

/* As in event=0x3c or r3c. One code may mean different things on two PMUs. */
static bool is_raw(const char *event, size_t length)
{
	return event[length] == '=' ||
	       (*event == 'r' && strspn(event + 1, "0123456789abcdefABCDEFx") == length - 1);
}

/* The name as it would be typed for all PMUs, to be freed; or NULL. */
static char *without_pmu(const char *name)
{
	const char *event = strchr(name, '/'), *end = strrchr(name, '/');
	int length;

	if (!is_on_core_pmu(name) || event == end)
		return NULL;
	event++;
	length = (int)strcspn(event, ",=/");
	if (!length || is_raw(event, length))
		return NULL;
	if (event[length] == ',')
		return xformat("%.*s/%s", length, event, event + length + 1);
	return xformat("%.*s%s%s", length, event, end[1] && end[1] != ':' ? ":" : "", end + 1);
}

char *event_across_pmus(const struct strings *events, size_t index)
{
	const char *name = events->items[index];
	char *common __free = without_pmu(name);
	bool shared = false;

	for (size_t i = 0; common && i < events->count; i++) {
		const char *other = events->items[i];
		char *bare __free = without_pmu(other);

		/* That one counts on every core already. */
		if (!strcmp(other, common))
			return xstrdup(name);
		shared |= bare && !strcmp(bare, common) &&
			  strncmp(other, name, strcspn(name, "/") + 1) != 0;
	}
	return xstrdup(shared ? common : name);
}
