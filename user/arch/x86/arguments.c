// SPDX-License-Identifier: GPL-2.0-only
#include <asm/ptrace.h>
#include <ctype.h>
#include <string.h>

#include "arch/arguments.h"
#include "util/memory.h"

#define AT(name) offsetof(struct pt_regs, name)

static const struct {
	const char *names;
	int offset;
} registers[] = {
	{ " rax eax ax al ", AT(rax) },
	{ " rbx ebx bx bl ", AT(rbx) },
	{ " rcx ecx cx cl ", AT(rcx) },
	{ " rdx edx dx dl ", AT(rdx) },
	{ " ah ", AT(rax) + 1 },
	{ " bh ", AT(rbx) + 1 },
	{ " ch ", AT(rcx) + 1 },
	{ " dh ", AT(rdx) + 1 },
	{ " rsi esi si sil ", AT(rsi) },
	{ " rdi edi di dil ", AT(rdi) },
	{ " rbp ebp bp bpl ", AT(rbp) },
	{ " rsp esp sp spl ", AT(rsp) },
	{ " rip ", AT(rip) },
	{ " r8 r8d r8w r8b ", AT(r8) },
	{ " r9 r9d r9w r9b ", AT(r9) },
	{ " r10 r10d r10w r10b ", AT(r10) },
	{ " r11 r11d r11w r11b ", AT(r11) },
	{ " r12 r12d r12w r12b ", AT(r12) },
	{ " r13 r13d r13w r13b ", AT(r13) },
	{ " r14 r14d r14w r14b ", AT(r14) },
	{ " r15 r15d r15w r15b ", AT(r15) },
};

static struct step word_at(int offset)
{
	return (struct step){ STEP_ADD_WORD, 1, offset };
}

struct step arch_function_argument(unsigned int number)
{
	static const int offsets[] = { AT(rdi), AT(rsi), AT(rdx), AT(rcx), AT(r8), AT(r9) };

	return word_at(offsets[number]);
}

struct step arch_syscall_argument(unsigned int number)
{
	/* The instruction itself overwrites rcx. */
	return number == 3 ? word_at(AT(r10)) : arch_function_argument(number);
}

struct step arch_return_value(void)
{
	return word_at(AT(rax));
}

static bool take(const char **text, char token)
{
	if (**text != token)
		return false;
	++*text;
	return true;
}

static bool take_register(const char **text, struct formula *formula)
{
	char *name __free = NULL;
	size_t length;

	if (!take(text, '%'))
		return false;
	length = strcspn(*text, ",)");
	name = xformat(" %.*s ", (int)length, *text);
	*text += length;
	for (size_t i = 0; i < ARRAY_SIZE(registers); i++) {
		if (strstr(registers[i].names, name)) {
			formula->steps[formula->nr_steps++] = word_at(registers[i].offset);
			return true;
		}
	}
	return false;
}

/* Numbers, and at most one symbol, as in 16+stats. */
static bool take_displacement(const char **text, struct usdt_operand *operand)
{
	while (**text && **text != '(') {
		size_t length;
		char *end;

		operand->formula.start += strtoull(*text, &end, 0);
		if (end != *text) {
			*text = end;
			continue;
		}
		take(text, '+');
		length = strcspn(*text, "+-(%@:");
		if (!length || length >= sizeof(operand->symbol) || *operand->symbol)
			return false;
		memcpy(operand->symbol, *text, length);
		*text += length;
	}
	return true;
}

/* (BASE), (BASE,INDEX) or (BASE,INDEX,SCALE), where the base may be left out. */
static bool take_address(const char **text, struct formula *formula)
{
	if (!take(text, '(') || (**text != ',' && !take_register(text, formula)))
		return false;
	if (take(text, ',')) {
		if (!take_register(text, formula))
			return false;
		if (take(text, ',') && isdigit((unsigned char)**text))
			formula->steps[formula->nr_steps - 1].size = *(*text)++ - '0';
	}
	return take(text, ')');
}

bool arch_parse_usdt_operand(const char *text, struct usdt_operand *operand)
{
	struct formula *formula = &operand->formula;
	bool from_probe;

	*operand = (struct usdt_operand){};
	if (*text == '%')
		return take_register(&text, formula) && !*text;
	operand->in_memory = !take(&text, '$');
	if (!*text || !take_displacement(&text, operand))
		return false;
	if (*text && !(operand->in_memory && take_address(&text, formula)))
		return false;
	/* sym(%rip) is the symbol's own address, as a bare sym is. */
	from_probe = formula->nr_steps && formula->steps[0].offset == AT(rip);
	if (*operand->symbol && !from_probe)
		formula->steps[formula->nr_steps++] = word_at(AT(rip));
	return !*text && (*operand->symbol || !from_probe);
}
