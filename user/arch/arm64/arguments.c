// SPDX-License-Identifier: GPL-2.0-only
#include <asm/ptrace.h>
#include <ctype.h>
#include <string.h>

#include "arch/arguments.h"
#include "util/text.h"

#define AT(name) offsetof(struct user_pt_regs, name)
/* The kernel's struct pt_regs goes on with orig_x0. */
#define AT_ORIGINAL_X0 sizeof(struct user_pt_regs)
#define NR_REGISTERS 31

static struct step word_at(int offset)
{
	return (struct step){ STEP_ADD_WORD, 1, offset };
}

struct step arch_function_argument(unsigned int number)
{
	return word_at(AT(regs) + number * sizeof(__u64));
}

struct step arch_syscall_argument(unsigned int number)
{
	/* The result overwrites x0. */
	return number ? arch_function_argument(number) : word_at(AT_ORIGINAL_X0);
}

struct step arch_return_value(void)
{
	return arch_function_argument(0);
}

static void add_step(struct formula *formula, struct step step)
{
	formula->steps[formula->nr_steps++] = step;
}

static bool take(const char **text, const char *token)
{
	const char *rest = text_after(*text + strspn(*text, " "), token);

	if (rest)
		*text = rest + strspn(rest, " ");
	return rest;
}

static bool take_register(const char **text, struct formula *formula)
{
	unsigned long number;
	char *end;

	if (take(text, "xzr") || take(text, "wzr"))
		return true;
	if (take(text, "sp")) {
		add_step(formula, word_at(AT(sp)));
		return true;
	}
	if ((**text != 'x' && **text != 'w') || !isdigit((unsigned char)(*text)[1]))
		return false;
	number = strtoul(*text + 1, &end, 10);
	if (number >= NR_REGISTERS)
		return false;
	*text = end;
	add_step(formula, arch_function_argument(number));
	return true;
}

/* clang writes a # before it, and gcc mostly does not. */
static bool take_number(const char **text, __u64 *number)
{
	const char *start = *text + (**text == '#');
	char *end;

	*number = strtoull(start, &end, 0);
	if (end != start)
		*text = end;
	return end != start;
}

/* What follows an index: nothing, or as in ", lsl 3" and ", sxtw". */
static bool take_scaling(const char **text, struct formula *formula)
{
	__u64 shift = 0;

	if (!take(text, ","))
		return true;
	if (take(text, "sxtw"))
		add_step(formula, (struct step){ STEP_SIGN_EXTEND, sizeof(int), 0 });
	else if (take(text, "uxtw"))
		add_step(formula, (struct step){ STEP_ZERO_EXTEND, sizeof(int), 0 });
	else if (!take(text, "lsl"))
		return false;
	if (take_number(text, &shift) && shift <= 3)
		add_step(formula, (struct step){ STEP_MULTIPLY, 1 << shift, 0 });
	return shift <= 3;
}

/* SYMBOL or SYMBOL+NUMBER. The base holds the rest of the same address, so it is not needed. */
static bool take_symbol(const char **text, struct usdt_operand *operand)
{
	size_t length = strcspn(*text, "+-] ");

	if (!length || length >= sizeof(operand->symbol))
		return false;
	memcpy(operand->symbol, *text, length);
	*text += length;
	take_number(text, &operand->formula.start);
	add_step(&operand->formula, word_at(AT(pc)));
	return true;
}

/* BASE, alone or with a number, an index or the low bits of a symbol. */
static bool take_address(const char **text, struct usdt_operand *operand)
{
	struct formula *formula = &operand->formula, base = {};

	if (!take_register(text, &base) || !base.nr_steps)
		return false;
	if (take(text, ",")) {
		if (take(text, ":lo12:") || take(text, "#:lo12:"))
			return take_symbol(text, operand);
		if (!take_number(text, &formula->start) &&
		    !(take_register(text, formula) && take_scaling(text, formula)))
			return false;
	}
	add_step(formula, base.steps[0]);
	return true;
}

bool arch_parse_usdt_operand(const char *text, struct usdt_operand *operand)
{
	*operand = (struct usdt_operand){ .in_memory = take(&text, "[") };
	if (operand->in_memory)
		return take_address(&text, operand) && take(&text, "]") && !*text;
	return (take_number(&text, &operand->formula.start) ||
		take_register(&text, &operand->formula)) &&
	       !*text;
}
