// SPDX-License-Identifier: GPL-2.0-only
/* The kind that is built against musl, whose longjmp has neither a size nor unwind information. */
#include <setjmp.h>

#include "ways.h"

static jmp_buf back;

static void gated_musl(void)
{
	mark('b');
	longjmp(back, 1);
}

KIND(musl)
{
	if (!setjmp(back))
		gated_musl();
	mark('a');
	if (!setjmp(back))
		gated_musl();
}
