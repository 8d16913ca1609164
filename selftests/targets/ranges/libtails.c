// SPDX-License-Identifier: GPL-2.0-only
/* The library of tails.c. */
#include "tails.h"

__attribute__((noipa)) void library_callee(int label)
{
	mark(label);
}

void library_jumper(void)
{
	mark('b');
	library_callee('c');
}
