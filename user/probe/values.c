// SPDX-License-Identifier: GPL-2.0-only
/*
 * condition:  comparison { && comparison }
 * comparison: ( condition ) | value OPERATOR NUMBER | value OPERATOR "GLOB"
 * value:      sum | str( sum ) | str( sum , sum ) | str( sum , NUMBER )
 * sum:        unary { + NUMBER | - NUMBER }
 * unary:      argN | retval | ( sum ) | * unary | ( TYPE ) unary | ( TYPE * ) unary
 */
#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <uniwidth.h>

#include "probe/globs.h"
#include "probe/values.h"
#include "util/diag.h"
#include "util/text.h"

#define MAX_TEXT 1024
#define NO_BREAK_SPACE "\xc2\xa0"
#define MINUS_SIGN "−"
#define EN_DASH "–"
#define VALUE_FORMS "write argN, retval, *(VALUE+OFFSET) or str(VALUE)"
#define NUMBER_FORMS "write it like 4096, -1 or 0x1000"
#define USE_BPF "anything richer needs a program of your own; see --bpf"

struct cursor {
	struct source source;
	const char *at;
};

struct type {
	const char *names;
	uint16_t size;
	bool is_signed;
};

static const struct type types[] = {
	{ " u8 uint8 uint8_t bool ", 1, false },
	{ " u16 uint16 uint16_t ", 2, false },
	{ " u32 uint32 uint32_t ", 4, false },
	{ " u64 uint64 uint64_t size_t void ", 8, false },
	{ " s8 i8 int8 int8_t char ", 1, true },
	{ " s16 i16 int16 int16_t short ", 2, true },
	{ " s32 i32 int32 int32_t int ", 4, true },
	{ " s64 i64 int64 int64_t long ssize_t ", 8, true },
};

/* The longer ones first. */
static const struct {
	const char *text;
	unsigned int accepted;
} operators[] = {
	{ "==", ORDER_EQUAL },
	{ "!=", ORDER_LESS | ORDER_GREATER },
	{ "<=", ORDER_LESS | ORDER_EQUAL },
	{ ">=", ORDER_GREATER | ORDER_EQUAL },
	{ "<", ORDER_LESS },
	{ ">", ORDER_GREATER },
};

/* Word processors and chat programs curl them. */
static const struct quotes {
	const char *open, *close;
} quotes[] = { { "\"", "\"" }, { "'", "'" }, { "“", "”" }, { "‘", "’" } };

int source_fail(const struct source *source, const char *at, const char *format, ...)
{
	int column = u8_width((const uint8_t *)source->text, at - source->text, "UTF-8");
	char *shown __free = xstrdup(source->text), *message __free = NULL;
	const char *way_out;
	va_list args;

	va_start(args, format);
	message = xvformat(format, args);
	va_end(args);
	way_out = strchrnul(message, '\n');
	for (char *byte = shown; *byte; byte++) {
		/* These have no width of their own. */
		column += iscntrl((unsigned char)*byte) && byte - shown < at - source->text;
		if (isspace((unsigned char)*byte))
			*byte = ' ';
	}
	return fail("%s: %.*s\n    %s\n    %*s^%s", source->option, (int)(way_out - message),
		    message, shown, column, "", way_out);
}

#define mistake(cursor, ...) (source_fail(&(cursor)->source, (cursor)->at, __VA_ARGS__), -1)

/* Between tokens the cursor is always past any spaces. */
static void advance(struct cursor *cursor, size_t length)
{
	cursor->at += length;
	while (isspace((unsigned char)*cursor->at) || text_after(cursor->at, NO_BREAK_SPACE))
		cursor->at = text_after(cursor->at, NO_BREAK_SPACE) ?: cursor->at + 1;
}

static bool take(struct cursor *cursor, const char *token)
{
	if (!text_after(cursor->at, token))
		return false;
	advance(cursor, strlen(token));
	return true;
}

static int word_length(const char *text)
{
	int length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	return length;
}

static bool take_word(struct cursor *cursor, const char *word)
{
	size_t length = word_length(cursor->at);

	if (length != strlen(word) || strncasecmp(cursor->at, word, length) != 0)
		return false;
	advance(cursor, length);
	return true;
}

static bool take_minus(struct cursor *cursor)
{
	return take(cursor, "-") || take(cursor, MINUS_SIGN) || take(cursor, EN_DASH);
}

static const struct quotes *quotes_at(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(quotes); i++)
		if (text_after(text, quotes[i].open))
			return &quotes[i];
	return NULL;
}

/* Report what stands where @wanted should. */
static int unexpected(struct cursor *cursor, const char *wanted, const char *way_out)
{
	struct cursor ahead = *cursor;

	if (!*cursor->at)
		return mistake(cursor, "%s is missing\n  %s", wanted, way_out);
	if (take(&ahead, "||") || take_word(&ahead, "or"))
		return mistake(cursor,
			       "a condition has no 'or'\n"
			       "  give the --in, or the pair, again with the other condition");
	if (take(&ahead, "->") || take(&ahead, ".") || take(&ahead, "["))
		return mistake(cursor, "fields and elements have no names here\n"
				       "  read one by its offset in bytes, as in *(u32 *)(arg0+8)");
	if (!text_after(cursor->at, "&&") && strchr("&|^%/", *cursor->at))
		return mistake(cursor, "there is no operator %c\n  " USE_BPF, *cursor->at);
	return mistake(cursor, "expected %s\n  %s", wanted, way_out);
}

static int close_bracket(struct cursor *cursor)
{
	return take(cursor, ")") ? 0 : unexpected(cursor, "')'", "close each '('");
}

static int parse_magnitude(struct cursor *cursor, uint64_t *number)
{
	char *end;

	if (!isdigit((unsigned char)*cursor->at))
		return unexpected(cursor, "a number", NUMBER_FORMS);
	errno = 0;
	*number = strtoull(cursor->at, &end, 0);
	if (errno)
		return mistake(cursor, "this number does not fit in 64 bits\n  " NUMBER_FORMS);
	if (word_length(end) || *end == '.' || (*end == ',' && isdigit((unsigned char)end[1])))
		return mistake(cursor, "this is not a plain whole number\n  " NUMBER_FORMS
				       ", with no unit or separator; a leading 0 means octal");
	advance(cursor, end - cursor->at);
	return 0;
}

static int add_step(struct cursor *cursor, struct term *term, struct step step)
{
	if (term->formula.nr_steps == MAX_TYPED_STEPS)
		return mistake(cursor,
			       "a value has at most %d reads, offsets and casts\n  " USE_BPF,
			       MAX_TYPED_STEPS);
	term->formula.steps[term->formula.nr_steps++] = step;
	return 0;
}

static int add_cast(struct cursor *cursor, struct term *term, struct type type)
{
	struct formula *formula = &term->formula;
	struct step *last = formula->nr_steps ? &formula->steps[formula->nr_steps - 1] : NULL;

	/* The bytes that the cast drops may lie past the end of the mapping. */
	if (last && last->kind == STEP_LOAD && last->size > type.size)
		last->size = type.size;
	return add_step(cursor, term,
			(struct step){ type.is_signed ? STEP_SIGN_EXTEND : STEP_ZERO_EXTEND,
				       type.size, 0 });
}

static bool take_type_name(struct cursor *cursor, struct type *type)
{
	char *word __free = xformat(" %.*s ", word_length(cursor->at), cursor->at);

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (strcasestr(types[i].names, word)) {
			*type = types[i];
			advance(cursor, word_length(cursor->at));
			return true;
		}
	}
	return false;
}

/* Takes "(TYPE" if that comes next. */
static bool take_type(struct cursor *cursor, struct type *type)
{
	struct cursor ahead = *cursor;
	bool is_unsigned;

	if (!take(&ahead, "("))
		return false;
	take_word(&ahead, "const");
	is_unsigned = take_word(&ahead, "unsigned");
	*type = (struct type){ .size = sizeof(int) };
	if (!take_type_name(&ahead, type) && !is_unsigned)
		return false;
	if (type->size == sizeof(long))
		take_word(&ahead, "long");
	type->is_signed &= !is_unsigned;
	*cursor = ahead;
	return true;
}

/* Is the next word where a cast would have its type? */
static bool stands_for_type(struct cursor cursor)
{
	if (take_word(&cursor, "struct"))
		return true;
	advance(&cursor, word_length(cursor.at));
	advance(&cursor, strspn(cursor.at, "* "));
	return take(&cursor, ")") &&
	       (word_length(cursor.at) || take(&cursor, "*") || take(&cursor, "("));
}

static int refuse_word(struct cursor *cursor)
{
	int length = word_length(cursor->at);
	struct cursor ahead = *cursor;

	if (quotes_at(cursor->at))
		return mistake(
			cursor,
			"expected a value, not a quotation mark\n"
			"  put one pair of straight quotes around the whole, as in 'str(arg0)'");
	if (!length)
		return unexpected(cursor, "a value", VALUE_FORMS);
	if (isdigit((unsigned char)*cursor->at))
		return mistake(cursor, "expected a value, not a number\n  " VALUE_FORMS
				       "; in a comparison the number comes last");
	if (take_word(&ahead, "str"))
		return mistake(cursor, "text cannot be part of another value\n"
				       "  put str() outermost, as in str(*(arg0+8))");
	if (stands_for_type(*cursor))
		return mistake(
			cursor,
			"there is no type '%.*s'\n  cast to u8, u16, u32, u64, s8, s16, s32 or s64",
			length, cursor->at);
	return mistake(cursor,
		       "there is no value '%.*s'\n  " VALUE_FORMS "; the first argument is arg0",
		       length, cursor->at);
}

static int parse_origin(struct cursor *cursor, struct term *term)
{
	char *word __free = xstrndup(cursor->at, word_length(cursor->at));
	long number;

	term->at = cursor->at;
	term->origin = ORIGIN_RETVAL;
	if (take_word(cursor, "retval"))
		return 0;
	if (strncasecmp(word, "arg", strlen("arg")) != 0 ||
	    !text_to_number(word + strlen("arg"), INT32_MAX, &number))
		return refuse_word(cursor);
	term->origin = ORIGIN_ARGUMENT;
	term->argument = number;
	advance(cursor, strlen(word));
	return 0;
}

static int parse_sum(struct cursor *cursor, struct term *term, struct type *pointee);

/* If it is cast to a pointer, *@pointee gets what it points to; otherwise a size of 0. */
/* NOLINTNEXTLINE(misc-no-recursion): MAX_TEXT bounds it. */
static int parse_unary(struct cursor *cursor, struct term *term, struct type *pointee)
{
	struct type type;
	int stars = 0;

	*pointee = (struct type){};
	if (take(cursor, "*")) {
		if (parse_unary(cursor, term, &type) ||
		    add_step(cursor, term, (struct step){ STEP_LOAD, sizeof(uint64_t), 0 }))
			return -1;
		return type.size ? add_cast(cursor, term, type) : 0;
	}
	if (!take_type(cursor, &type)) {
		if (take(cursor, "("))
			return parse_sum(cursor, term, pointee) ?: close_bracket(cursor);
		return parse_origin(cursor, term);
	}
	while (take(cursor, "*"))
		stars++;
	if (close_bracket(cursor) || parse_unary(cursor, term, pointee))
		return -1;
	*pointee = stars > 1 ? (struct type){ .size = sizeof(void *) }
			     : (stars ? type : (struct type){});
	return stars ? 0 : add_cast(cursor, term, type);
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_TEXT bounds it. */
static int parse_sum(struct cursor *cursor, struct term *term, struct type *pointee)
{
	if (parse_unary(cursor, term, pointee))
		return -1;
	while (!text_after(cursor->at, "->")) {
		struct cursor sign = *cursor;
		bool subtracts = take_minus(cursor);
		uint64_t offset = 0;

		if (!subtracts && !take(cursor, "+"))
			break;
		/* C would multiply the offset by the size. */
		if (pointee->size > 1)
			return mistake(&sign, "an offset is in bytes, so it goes inside the cast\n"
					      "  write it like *(u32 *)(arg0+8)");
		subtracts ^= take_minus(cursor);
		sign = *cursor;
		if (parse_magnitude(cursor, &offset))
			return -1;
		if (offset > INT32_MAX)
			return mistake(&sign, "an offset is less than 2 GiB\n  " USE_BPF);
		if (add_step(cursor, term,
			     (struct step){ STEP_ADD, 0, (subtracts ? -1 : 1) * (int32_t)offset }))
			return -1;
	}
	return 0;
}

static int parse_length(struct cursor *cursor, struct term *length)
{
	uint64_t constant = UINT64_MAX;

	if (take(cursor, ",")) {
		if (!isdigit((unsigned char)*cursor->at))
			return parse_sum(cursor, length, &(struct type){});
		if (parse_magnitude(cursor, &constant))
			return -1;
	}
	length->formula.start = constant;
	return 0;
}

static int parse_value(struct cursor *cursor, struct value *value)
{
	value->source = cursor->source;
	value->is_text = take_word(cursor, "str");
	if (value->is_text && !take(cursor, "("))
		return unexpected(cursor, "'('", "write it like str(arg0)");
	if (parse_sum(cursor, &value->number, &(struct type){}))
		return -1;
	return value->is_text ? parse_length(cursor, &value->length) ?: close_bracket(cursor) : 0;
}

static int parse_glob(struct cursor *cursor, struct comparison *comparison)
{
	const struct quotes *marks = quotes_at(cursor->at);
	const char *start, *end, *problem;

	if (!marks)
		return mistake(cursor,
			       "text is compared with a glob in quotes\n"
			       "  keep the shell from taking them, as in 'str(arg0) == \"GET *\"'");
	start = cursor->at + strlen(marks->open);
	for (end = start; !text_after(end, marks->close); end += 1 + (end[0] == '\\' && end[1]))
		if (!*end)
			return mistake(cursor, "this quotation is never closed\n  end it with %s",
				       marks->close);
	problem = glob_compile(&comparison->glob, start, end, &cursor->at);
	if (problem)
		return mistake(cursor, "%s", problem);
	cursor->at = end;
	take(cursor, marks->close);
	return 0;
}

static int parse_number(struct cursor *cursor, struct comparison *comparison)
{
	bool minus = !take(cursor, "+") && take_minus(cursor);
	uint64_t magnitude = 0;

	if (quotes_at(cursor->at))
		return mistake(
			cursor,
			"a number cannot be compared with text\n"
			"  leave out the quotes, or write str(VALUE) for the text that it points to");
	if (parse_magnitude(cursor, &magnitude))
		return -1;
	if (minus && magnitude > (uint64_t)INT64_MIN)
		return source_fail(&cursor->source, comparison->at,
				   "this number does not fit in 64 bits\n  " NUMBER_FORMS);
	comparison->is_negative = minus && magnitude;
	comparison->number = minus ? -magnitude : magnitude;
	return 0;
}

static int parse_comparison(struct cursor *cursor, struct comparison *comparison)
{
	struct cursor sign;

	if (parse_value(cursor, &comparison->value))
		return -1;
	sign = *cursor;
	for (size_t i = 0; i < ARRAY_SIZE(operators) && !comparison->accepted; i++)
		if (take(cursor, operators[i].text))
			comparison->accepted = operators[i].accepted;
	if (!comparison->accepted || (*cursor->at && strchr("<=>", *cursor->at)))
		return unexpected(
			&sign, "a comparison",
			"write == != < <= > or >=, and quote the whole, as in 'arg2 > 4096'");
	comparison->at = cursor->at;
	if (!comparison->value.is_text)
		return parse_number(cursor, comparison);
	if (*sign.at == '<' || *sign.at == '>')
		return mistake(&sign, "text has no order\n  compare it by == or !=");
	return parse_glob(cursor, comparison);
}

/* Does a bracket open here that holds a comparison, and not just a value or a type? */
static bool opens_condition(const char *at)
{
	int depth = 0;

	do {
		depth += (*at == '(') - (*at == ')');
	} while (depth > 0 && *++at && !strchr("=!<>", *at));
	return depth > 0 && *at;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_TEXT bounds it. */
static int parse_condition(struct cursor *cursor, struct condition *condition)
{
	do {
		if (opens_condition(cursor->at) && take(cursor, "(")) {
			if (parse_condition(cursor, condition) || close_bracket(cursor))
				return -1;
		} else if (condition->count == MAX_COMPARISONS) {
			return mistake(cursor, "a condition has at most %d comparisons\n  " USE_BPF,
				       MAX_COMPARISONS);
		} else if (parse_comparison(cursor, &condition->items[condition->count++])) {
			return -1;
		}
	} while (take(cursor, "&&") || take_word(cursor, "and"));
	return 0;
}

static int begin(struct cursor *cursor, const char *option, const char *text)
{
	*cursor = (struct cursor){ { option, text }, text };
	if (strlen(text) > MAX_TEXT)
		return fail("%s is longer than %d bytes\n  " USE_BPF, option, MAX_TEXT);
	advance(cursor, 0);
	return 0;
}

static int finish(struct cursor *cursor, const char *way_out)
{
	return *cursor->at ? unexpected(cursor, "the end", way_out) : 0;
}

struct value *value_parse(const char *option, const char *text)
{
	struct value *value = xzalloc(sizeof(*value));
	struct cursor cursor;

	if (!begin(&cursor, option, text) && !parse_value(&cursor, value) &&
	    !finish(&cursor, "give one value; a comparison belongs in --if"))
		return value;
	free(value);
	return NULL;
}

struct condition *condition_parse(const char *option, const char *text)
{
	struct condition *condition = xzalloc(sizeof(*condition));
	struct cursor cursor;

	condition->source = (struct source){ option, text };
	if (!begin(&cursor, option, text) && !parse_condition(&cursor, condition) &&
	    !finish(&cursor, "join comparisons with &&"))
		return condition;
	free(condition);
	return NULL;
}
