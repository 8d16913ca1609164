/* SPDX-License-Identifier: GPL-2.0-only */
/* Where arguments are, as steps that fetch them from the registers that a probe is given. */
#ifndef PERFGATE_ARCH_ARGUMENTS_H
#define PERFGATE_ARCH_ARGUMENTS_H

#include <stdbool.h>
#include <stddef.h>

#include "bpf/shared/values.h"

/* Those of a function or a system call that come in registers. */
#define NR_REGISTER_ARGUMENTS 6

struct step arch_function_argument(unsigned int number);
struct step arch_syscall_argument(unsigned int number);
struct step arch_return_value(void);

/* An argument of a USDT probe, which its note gives as an operand in assembly language. */
struct usdt_operand {
	/* The value itself, or its address. */
	struct formula formula;
	bool in_memory;
	/* If it has a name, the formula lacks the distance from the probe to this symbol. */
	char symbol[128];
};

/* False if @text is of no known form. */
bool arch_parse_usdt_operand(const char *text, struct usdt_operand *operand);

#endif
