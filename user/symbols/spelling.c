// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>
#include <libiberty/demangle.h>
#include <string.h>

#include "symbols/spelling.h"
#include "util/memory.h"

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define OPERATOR "operator"
#define OPERATOR_CHARACTERS "<>=-!+*/%^&|~"

static void cut(char *at, size_t length)
{
	memmove(at, at + length, strlen(at + length) + 1);
}

static void remove_spaces(char *text)
{
	char *to = text;

	for (; *text; text++)
		if (!isspace((unsigned char)*text))
			*to++ = *text;
	*to = '\0';
}

/* The length of the <...> at @text. */
static size_t bracket_length(const char *text)
{
	size_t length = 0;
	int depth = 0;

	do {
		depth += text[length] == '<';
		depth -= text[length] == '>' && text[length - 1] != '-';
	} while (text[++length] && depth);
	return length;
}

/* Rust's <Type as Trait>::f and <Type>::f become Type::f. */
static void unwrap_impl(char *name)
{
	size_t length = *name == '<' ? bracket_length(name) : 0;
	char *trait = length ? memmem(name, length, " as ", strlen(" as ")) : NULL;
	char *end = trait ?: name + length - 1;

	if (length < 2)
		return;
	cut(end, name + length - end);
	cut(name, 1);
}

/* Leave out what people do: template arguments, ABI tags and anonymous namespaces. */
static void simplify(char *name)
{
	static const char anonymous[] = "(anonymous namespace)::";

	unwrap_impl(name);
	for (char *at = name; *at;) {
		if (text_after(at, OPERATOR))
			at += strlen(OPERATOR) + strspn(at + strlen(OPERATOR), OPERATOR_CHARACTERS);
		else if (text_after(at, anonymous))
			cut(at, strlen(anonymous));
		else if (text_after(at, "[abi:") && strchr(at, ']'))
			cut(at, strchr(at, ']') + 1 - at);
		else if (text_after(at, "::<"))
			cut(at, strlen("::"));
		else if (*at == '<')
			cut(at, bracket_length(at));
		else
			at++;
	}
}

/* The last word of the function's own name; "" where mangling may spell it otherwise. */
static char *clue_in(const char *name, bool glob)
{
	char *simple __free = xstrdup(name);
	size_t end, start;

	simplify(simple);
	/* A Go method has its receiver in parentheses, and a Go function no parameters. */
	end = strcspn(simple, strstr(simple, ".(") ? "" : "(");
	if (strstr(simple, OPERATOR) || text_after(simple, "std::") ||
	    (glob && strpbrk(simple, "[\\")))
		return xstrdup("");
	while (end && !strchr(WORD_CHARACTERS, simple[end - 1]))
		end--;
	for (start = end; start && strchr(WORD_CHARACTERS, simple[start - 1]);)
		start--;
	return xstrndup(simple + start, end - start);
}

void spelling_init(struct spelling *spelling, const char *typed, bool glob)
{
	const char *at = strchr(typed, '@');

	typed = text_after(typed, "::") ?: typed;
	spelling->name = xstrndup(typed, strcspn(typed, "@"));
	/* As Go's tracebacks write every instance of a generic function. */
	if (strstr(spelling->name, "[...]"))
		cut(strstr(spelling->name, "[...]"), strlen("[...]"));
	spelling->version = at ? at + strspn(at, "@") : NULL;
	spelling->clue = clue_in(spelling->name, glob);
	spelling->glob = glob;
	remove_spaces(spelling->name);
}

void spelling_free(struct spelling *spelling)
{
	free(spelling->name);
	free(spelling->clue);
}

bool spelling_could_be_glob(const char *typed)
{
	return strpbrk(typed, "*?[");
}

/* @symbol without its version, or the suffix of a compiler's clone. To be freed. */
static char *source_name(const char *symbol)
{
	static const char *const clones[] = { ".constprop.",   ".isra.", ".part.",
					      ".lto_priv.",    ".llvm.", ".__uniq.",
					      ".specialized.", ".abi0" };
	size_t length = strcspn(symbol, "@");

	for (size_t i = 0; strchr(symbol, '.') && i < ARRAY_SIZE(clones); i++) {
		const char *suffix = strstr(symbol, clones[i]);

		if (suffix && (size_t)(suffix - symbol) < length)
			length = suffix - symbol;
	}
	return xstrndup(symbol, length);
}

/* Where the suffix of a part that was split from its function starts, or NULL. */
static const char *part_suffix(const char *symbol)
{
	static const char *const suffixes[] = { ".cold", ".__part", ".eh" };

	for (const char *dot = strchr(symbol, '.'); dot; dot = strchr(dot + 1, '.')) {
		for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
			const char *rest = text_after(dot, suffixes[i]);

			if (rest && (!*rest || (*rest == '.' && isdigit((unsigned char)rest[1]))))
				return dot;
		}
	}
	return NULL;
}

bool spelling_is_part(const char *symbol)
{
	return part_suffix(symbol);
}

bool spelling_is_part_beside(const char *symbol, const char *other)
{
	const char *suffix = part_suffix(symbol);
	size_t length = suffix ? suffix - symbol : 0;

	return suffix && !strncmp(symbol, other, length) &&
	       (!other[length] || part_suffix(other) == other + length);
}

static char *demangle(const char *symbol, int options)
{
	if (!text_after(symbol, "_Z") && !text_after(symbol, "_R"))
		return NULL;
	return cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI | options);
}

static bool same(const struct spelling *spelling, const char *name)
{
	char *compact __free = xstrdup(name);

	remove_spaces(compact);
	return spelling->glob ? !fnmatch(spelling->name, compact, 0)
			      : !strcmp(spelling->name, compact);
}

bool spelling_matches_demangled(const struct spelling *spelling, const char *name)
{
	char *simple __free = xstrdup(name);

	simplify(simple);
	return same(spelling, name) || same(spelling, simple);
}

static bool same_demangled(const struct spelling *spelling, const char *symbol, int options)
{
	char *name __free = demangle(symbol, options);

	return name && spelling_matches_demangled(spelling, name);
}

/* Go's pkg.(*Type[int]).Method[...] without its type arguments, and then as pkg.Type.Method. */
static bool same_in_go(const struct spelling *spelling, const char *symbol)
{
	char *name __free = xstrdup(symbol);
	char *open = strchr(name, '['), *close = strrchr(name, ']');

	if (open && close > open)
		cut(open, close + 1 - open);
	if (same(spelling, name))
		return true;
	open = strstr(name, ".(*");
	close = open ? strchr(open, ')') : NULL;
	if (!close)
		return false;
	cut(close, 1);
	cut(open + 1, strlen("(*"));
	return same(spelling, name);
}

bool spelling_matches(const struct spelling *spelling, const char *symbol)
{
	char *source __free = NULL;

	if (!strstr(symbol, spelling->clue) || part_suffix(symbol))
		return false;
	source = source_name(symbol);
	return same(spelling, symbol) || same(spelling, source) ||
	       same_demangled(spelling, source, 0) ||
	       (strpbrk(source, "[(") && same_in_go(spelling, source)) ||
	       (strchr(spelling->name, '(') &&
		(same_demangled(spelling, source, DMGL_PARAMS | DMGL_RET_DROP) ||
		 same_demangled(spelling, source, DMGL_PARAMS)));
}

bool spelling_matches_part(const struct spelling *spelling, const char *symbol)
{
	const char *suffix = part_suffix(symbol);
	char *function __free = suffix ? xstrndup(symbol, suffix - symbol) : NULL;

	return function && spelling_matches(spelling, function);
}

char *spelling_readable(const char *symbol)
{
	const char *suffix = part_suffix(symbol);
	char *whole __free = xstrndup(symbol, suffix ? (size_t)(suffix - symbol) : strlen(symbol));
	char *source __free = source_name(whole);
	char *name = demangle(source, 0);

	if (name)
		simplify(name);
	return name ?: xstrdup(source);
}

void spelling_suggest(struct suggestion *suggestion, const char *symbol)
{
	char *source __free = source_name(symbol);
	char *name __free = demangle(source, 0);
	size_t length, typed_length = strlen(suggestion->typed);

	if (part_suffix(symbol))
		return;
	if (!name) {
		suggestion_offer(suggestion, source);
		return;
	}
	simplify(name);
	suggestion_offer(suggestion, name);
	/* The right name without its namespace or class. */
	length = strlen(name);
	if ((!suggestion->best[0] || suggestion->distance > 1) && length > typed_length &&
	    name[length - typed_length - 1] == ':' &&
	    !strcmp(name + length - typed_length, suggestion->typed))
		suggestion_settle_for(suggestion, name);
}
