// SPDX-License-Identifier: GPL-2.0-only
/* Two functions for a linker to fold, an alias, and a nested function. */
#include "mark.h"

#define ALIKE(name)                                 \
	__attribute__((noipa)) void name(int label) \
	{                                           \
		mark(label);                        \
		asm volatile("");                   \
	}

ALIKE(parse)
ALIKE(parse_more)

__attribute__((noipa)) void original(void)
{
	mark('d');
	asm volatile("");
}

void other_name(void) __attribute__((weak, alias("original")));

int main(void)
{
	__attribute__((noipa)) void nested(void)
	{
		mark('e');
		asm volatile("");
	}

	parse('b');
	parse_more('c');
	other_name();
	nested();
	return 0;
}
