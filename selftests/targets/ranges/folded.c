// SPDX-License-Identifier: GPL-2.0-only
/* The linker makes these two functions one. */
#include "mark.h"

__attribute__((noipa)) void first(int label)
{
	mark(label);
	asm volatile("");
}

__attribute__((noipa)) void second(int label)
{
	mark(label);
	asm volatile("");
}

int main(void)
{
	first('b');
	second('c');
	return 0;
}
