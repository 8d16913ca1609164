// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>
#ifdef LIBIBERTY_HAS_NO_FOLDER
#include <demangle.h>
#else
#include <libiberty/demangle.h>
#endif
#include <string.h>

#include "symbols/spelling.h"
#include "util/memory.h"

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define DIGITS "0123456789"
#define CLOSURE "::{{closure}}"
#define NUMBERED_CLOSURE "::{closure#"
#define IN_MODULE "_MOD_"
#define RUST_HASH_LENGTH 16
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

/* Rust's v0 mangling numbers a closure, and the legacy one does not. */
static void unnumber_closures(char *name)
{
	for (char *at = name; (at = strstr(at, NUMBERED_CLOSURE)); at++) {
		size_t length = strcspn(at, "}") + 1;

		if (!at[length - 1] || length < strlen(CLOSURE))
			return;
		cut(at, length - strlen(CLOSURE));
		for (size_t i = 0; i < strlen(CLOSURE); i++)
			at[i] = CLOSURE[i];
	}
}

/* Leave out what people do: template arguments, ABI tags and anonymous namespaces. */
static void simplify(char *name)
{
	static const char anonymous[] = "(anonymous namespace)::";

	unwrap_impl(name);
	unnumber_closures(name);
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

/* Where the word before the first parenthesis is part of a return type, or is abbreviated. */
static bool has_odd_start(const char *name)
{
	const char *open = strchrnul(name, '(');
	const char *standard = strstr(name, " std::");

	return strstr(name, "decltype") || (standard && standard < open) ||
	       text_after(open, "(&") || (text_after(open, "(*") && !strstr(name, ".("));
}

/* The last word of the function's own name; "" where mangling may spell it otherwise. */
static char *clue_in(const char *name, bool glob)
{
	char *simple __free = xstrdup(name);
	size_t end, start;

	simplify(simple);
	/* A Go method has its receiver in parentheses, and a Go function no parameters. */
	end = strcspn(simple, strstr(simple, ".(") ? "" : "({");
	if (strstr(simple, OPERATOR) || text_after(simple, "std::") || has_odd_start(simple) ||
	    (glob && strpbrk(simple, "[\\")))
		return xstrdup("");
	while (end && !strchr(WORD_CHARACTERS, simple[end - 1]))
		end--;
	for (start = end; start && strchr(WORD_CHARACTERS, simple[start - 1]);)
		start--;
	return xstrndup(simple + start, end - start);
}

/* What demanglers add: "f(int) [clone .isra.0]", "std[0123456789abcdef]::f::h0123456789abcdef". */
static void cut_additions(char *name)
{
	char *clone = strstr(name, "[clone ."), *colon;

	if (clone)
		*clone = '\0';
	/* The frame stands in for the parameters of a coroutine. */
	if (strstr(name, ".Frame*)"))
		name[strcspn(name, "(")] = '\0';
	for (char *at = name; (at = strchr(at, '[')); at++) {
		size_t digits = strspn(at + 1, DIGITS "abcdef");

		if (digits > RUST_HASH_LENGTH / 2 && text_after(at + 1 + digits, "]::"))
			cut(at, digits + strlen("[]"));
	}
	colon = strrchr(name, ':');
	if (colon && colon > name && text_after(colon - 1, "::h") &&
	    strspn(colon + strlen(":h"), DIGITS "abcdef") == RUST_HASH_LENGTH)
		colon[-1] = '\0';
}

void spelling_init(struct spelling *spelling, const char *typed, bool glob)
{
	const char *at = strchr(typed, '@');

	typed = text_after(typed, "::") ?: typed;
	spelling->name = xstrndup(typed, strcspn(typed, "@"));
	/* As Go's tracebacks write every instance of a generic function. */
	if (strstr(spelling->name, "[...]"))
		cut(strstr(spelling->name, "[...]"), strlen("[...]"));
	cut_additions(spelling->name);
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

/* gcc names a coroutine's body for its frame, as in _Z1fPZ1fvE11_Z1fv.Frame.actor. Or NULL. */
static char *coroutine_of(const char *symbol)
{
	const char *frame = strstr(symbol, ".Frame.");

	for (const char *at = symbol + 1; frame && at < frame; at++) {
		char *name;

		if (isdigit((unsigned char)*at) &&
		    strtol(at, &name, 10) == frame + strlen(".Frame") - (at + strspn(at, DIGITS)))
			return xstrndup(name, frame - name);
	}
	return NULL;
}

/* gcc numbers a nested function, as in inner.0. Returns @length less any such number. */
static size_t without_number(const char *symbol, size_t length)
{
	size_t dot = strcspn(symbol, ".");

	return dot + 1 < length && dot + 1 + strspn(symbol + dot + 1, DIGITS) == length ? dot
											: length;
}

/* @symbol without its version, or the suffix of a compiler's clone. To be freed. */
static char *source_name(const char *symbol)
{
	static const char *const clones[] = { ".constprop.",   ".isra.", ".part.",
					      ".lto_priv.",    ".llvm.", ".__uniq.",
					      ".specialized.", ".abi0",	 ".localalias" };
	static const char *const of_coroutines[] = { ".resume", ".destroy", ".cleanup" };
	size_t length = strcspn(symbol, "@");
	char *coroutine = text_after(symbol, "_Z") ? coroutine_of(symbol) : NULL;

	if (coroutine)
		return coroutine;
	for (size_t i = 0; text_after(symbol, "_Z") && i < ARRAY_SIZE(of_coroutines); i++)
		if (!strcmp(strchrnul(symbol, '.'), of_coroutines[i]))
			length = strcspn(symbol, ".");
	for (size_t i = 0; strchr(symbol, '.') && i < ARRAY_SIZE(clones); i++) {
		const char *suffix = strstr(symbol, clones[i]);

		if (suffix && (size_t)(suffix - symbol) < length)
			length = suffix - symbol;
	}
	return xstrndup(symbol, without_number(symbol, length));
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

/* In gfortran's __module_MOD_procedure, the procedure; or NULL. */
static const char *module_procedure(const char *symbol)
{
	const char *joint =
		symbol[0] == '_' && symbol[1] == '_' ? strstr(symbol + 2, IN_MODULE) : NULL;

	return joint ? joint + strlen(IN_MODULE) : NULL;
}

bool spelling_is_mangled(const char *symbol)
{
	return text_after(symbol, "_Z") || text_after(symbol, "_R") || module_procedure(symbol);
}

static char *demangle(const char *symbol, int options)
{
	const char *procedure = module_procedure(symbol);

	if (procedure)
		return xformat("%.*s::%s", (int)(procedure - strlen(IN_MODULE) - symbol - 2),
			       symbol + 2, procedure);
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

static bool same_in_any_case(const struct spelling *spelling, const char *name)
{
	return spelling->glob ? !fnmatch(spelling->name, name, FNM_CASEFOLD)
			      : !strcasecmp(spelling->name, name);
}

/* Fortran ignores case, and a procedure is called without its module. */
static bool same_in_module(const struct spelling *spelling, const char *symbol)
{
	char *source __free = source_name(symbol);
	char *name __free = module_procedure(source) ? demangle(source, 0) : NULL;

	return name && (same_in_any_case(spelling, name) ||
			same_in_any_case(spelling, module_procedure(source)));
}

bool spelling_matches_fortran(const struct spelling *spelling, const char *symbol)
{
	size_t length = strlen(spelling->name);
	char *source __free = NULL;

	if (strncasecmp(symbol, spelling->name, length) != 0 || part_suffix(symbol))
		return false;
	source = source_name(symbol);
	return strlen(source) >= length &&
	       (!strcmp(source + length, "_") || (!source[length] && symbol[length] == '.'));
}

/* People write a C function as "f()". */
static bool same_as_call(const struct spelling *spelling, const char *source)
{
	const char *rest = text_after(spelling->name, source);

	return rest && !strcmp(rest, "()");
}

bool spelling_matches(const struct spelling *spelling, const char *symbol)
{
	char *source __free = NULL;

	if (module_procedure(symbol) && !part_suffix(symbol) && same_in_module(spelling, symbol))
		return true;
	if (!strstr(symbol, spelling->clue) || part_suffix(symbol))
		return false;
	source = source_name(symbol);
	return same(spelling, symbol) || same(spelling, source) || same_as_call(spelling, source) ||
	       same_demangled(spelling, source, 0) ||
	       (strpbrk(source, "[(") && same_in_go(spelling, source)) ||
	       (strchr(spelling->name, '(') &&
		(same_demangled(spelling, source, DMGL_PARAMS | DMGL_RET_DROP) ||
		 same_demangled(spelling, source, DMGL_PARAMS) ||
		 same_demangled(spelling, source, DMGL_PARAMS | DMGL_VERBOSE)));
}

bool spelling_encloses(const struct spelling *spelling, const char *symbol, bool lambdas)
{
	char *source __free = NULL, *name __free = NULL, *inner;

	/* The clue may be in another case than a Fortran symbol. */
	if ((!strstr(symbol, spelling->clue) && !strstr(symbol, OPENMP_REGION)) ||
	    part_suffix(symbol))
		return false;
	source = source_name(symbol);
	inner = strstr(source, OPENMP_REGION) ?: lambdas ? strstr(source, ".func") : NULL;
	if (inner) {
		*inner = '\0';
		return !spelling_matches(spelling, symbol) &&
		       (spelling_matches(spelling, source) ||
			spelling_matches_fortran(spelling, source));
	}
	/* Spare the demangling of all that has no closure. */
	if (!strstr(source, "closure") && !text_after(source, "_RNC") &&
	    !(lambdas && text_after(source, "_ZZ")))
		return false;
	name = demangle(source, 0);
	if (!name)
		return false;
	simplify(name);
	inner = strstr(name, CLOSURE) ?: strstr(name, "::{lambda");
	if (!inner || (text_after(inner, CLOSURE) && inner[strlen(CLOSURE)]))
		return false;
	*inner = '\0';
	if (same(spelling, name))
		return true;
	name[strcspn(name, "(")] = '\0';
	return same(spelling, name);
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

char *spelling_signature(const char *symbol)
{
	char *source __free = source_name(symbol);

	return demangle(source, DMGL_PARAMS | DMGL_RET_DROP) ?: xstrdup(source);
}

char *spelling_bare(const char *typed)
{
	char *name __free = xstrdup(typed + strspn(typed, " \t"));
	char *start = strstr(name, " <");
	size_t end;

	/* objdump and gdb put it in angle brackets. */
	if (*name == '<' && !strstr(name, ">::"))
		cut(name, 1);
	else if (start && !strchr(name, '('))
		cut(name, start + strlen(" <") - name);
	simplify(name);
	end = strcspn(name, "(+@>");
	while (end && !strchr(WORD_CHARACTERS, name[end - 1]))
		end--;
	for (start = name + end; start > name && strchr(WORD_CHARACTERS ":.~", start[-1]);)
		start--;
	return xstrndup(start, name + end - start);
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
