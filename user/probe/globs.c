// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "probe/globs.h"
#include "util/memory.h"

#define FIRST_UTF8_LEAD 0xc0

/* The ] that closes the set at @start, or NULL. */
static const char *end_of_set(const char *start, const char *end)
{
	const char *at = start + 1;

	at += at < end && (*at == '!' || *at == '^');
	at += at < end && *at == ']';
	for (; at < end && *at != ']'; at++) {
		const char *class_end = at[0] == '[' && at[1] == ':' ? strstr(at, ":]") : NULL;

		at = class_end ? class_end + 1 : at + (*at == '\\');
	}
	return at < end ? at : NULL;
}

/* @pattern is ? or a set, and matches one character. */
static void add_wildcard(struct glob_code *glob, const char *pattern)
{
	bool takes_others = *pattern == '?' || pattern[1] == '!' || pattern[1] == '^';

	for (int byte = 1; byte <= UINT8_MAX; byte++)
		if (isascii(byte) ? !fnmatch(pattern, (char[]){ (char)byte, '\0' }, 0)
				  : takes_others && byte >= FIRST_UTF8_LEAD)
			glob->advances[byte] |= glob->matched;
	glob->after_wildcard |= glob->matched << 1;
}

/* Moves *@at to the set's last byte. */
static const char *add_set(struct glob_code *glob, const char **at, const char *end)
{
	const char *last = end_of_set(*at, end);
	char *set __free = last ? xstrndup(*at, last + 1 - *at) : NULL;

	if (!last)
		return "this [ is never closed\n  write \\[ for the character itself";
	for (; *at < last; ++*at)
		if (!isascii(**at))
			return "a set holds only ASCII characters\n  write ? for any character";
	add_wildcard(glob, set);
	return NULL;
}

static unsigned char unescape(char letter)
{
	return letter == 'n' ? '\n' : letter == 't' ? '\t' : letter == 'r' ? '\r' : letter;
}

const char *glob_compile(struct glob_code *glob, const char *start, const char *end,
			 const char **at)
{
	*glob = (struct glob_code){ .matched = 1 };
	for (*at = start; *at < end; ++*at) {
		const char *problem = NULL;

		if (**at == '*') {
			glob->after_star |= glob->matched;
			continue;
		}
		if (glob->matched >> MAX_GLOB_LENGTH)
			return "a glob has at most 63 bytes besides its stars\n  put * for a part of it";
		if (**at == '?')
			add_wildcard(glob, "?");
		else if (**at == '[')
			problem = add_set(glob, at, end);
		else if (**at != '\\')
			glob->advances[(unsigned char)**at] |= glob->matched;
		else if (isalnum((unsigned char)(*at)[1]) && !strchr("ntr", (*at)[1]))
			problem =
				"there is no such escape\n  write \\n, \\t, \\r, or \\\\ for a backslash";
		else
			glob->advances[unescape(*++*at)] |= glob->matched;
		if (problem)
			return problem;
		glob->matched <<= 1;
	}
	return NULL;
}
