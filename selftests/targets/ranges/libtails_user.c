// SPDX-License-Identifier: GPL-2.0-only
/* The plugin of tails.c. Its first round only takes a page fault, which asks for its table. */
#include "tails.h"

void (*kept)(void) = library_jumper;

static inline __attribute__((always_inline)) void inlined_in_plugin(void)
{
	mark('e');
}

static __attribute__((noipa)) void in_plugin(void)
{
	mark('d');
	asm volatile("");
}

void play(int round)
{
	static char untouched[3 * 4096];

	__atomic_store_n(&untouched[4096], 1, __ATOMIC_RELAXED);
	if (!round)
		return;
	exported();
	exported_callee('a');
	inlined_in_plugin();
	in_plugin();
	mark('a');
	asm volatile("" : : "r"(untouched));
}
