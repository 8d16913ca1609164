// SPDX-License-Identifier: GPL-2.0-only
/* Calls for --under to time. A slow one sleeps for $LULL microseconds, and marks b. */
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

#include "../exits/ways.h"
#include "entries.h"

static ucontext_t scheduler, fiber;

static void lull(void)
{
	usleep(strtol(getenv("LULL") ?: "0", NULL, 10));
}

static void be_slow(void)
{
	mark('b');
	lull();
	mark('b');
}

/* The second call faults before its probe, where the first one's start is still to be found. */
KIND(late)
{
	for (int call = 0; call < 3; call++) {
		gated_late(mark_page('a'), OPAQUE(call) == 2 ? be_slow : NULL);
		mark_forget('a');
		if (!OPAQUE(call))
			lull();
	}
}

KIND(stepped)
{
	gated_stepped(NULL, be_slow);
	NO_TAIL_CALL();
}

static __attribute__((cold, noinline)) void be_slow_seldom(void)
{
	be_slow();
	NO_TAIL_CALL();
}

void gated_cold(int seldom)
{
	mark('b');
	if (seldom) {
		be_slow_seldom();
		mark('b');
	}
	mark('b');
	NO_TAIL_CALL();
}

KIND(cold)
{
	gated_cold(OPAQUE(1));
	NO_TAIL_CALL();
}

void gated_named(const char *name)
{
	if (*name == 's')
		be_slow();
	NO_TAIL_CALL();
}

KIND(named)
{
	char names[][8] = { "first", "slow", "last" };

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		gated_named(names[i]);
}

void gated_fiber(void)
{
	be_slow();
	swapcontext(&fiber, &scheduler);
	mark('c');
	NO_TAIL_CALL();
}

KIND(fiber)
{
	static char stack[1 << 16];

	getcontext(&fiber);
	fiber.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	fiber.uc_link = &scheduler;
	makecontext(&fiber, gated_fiber, 0);
	swapcontext(&scheduler, &fiber);
	mark('a');
	swapcontext(&scheduler, &fiber);
}
