// SPDX-License-Identifier: GPL-2.0-only
/*
 * phases ROUNDS TURNS [NAP]: work outside gated() and under it by turns, and then sleep for NAP
 * microseconds. Each kind of work has a loop of its own, so a sample's address says where it fell.
 */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static long turns;

/* Work is counted and not timed, so that a busy machine takes no fewer samples of it. */
#define LOOP(name)                               \
	static void name(void)                   \
	{                                        \
		for (long i = 0; i < turns; i++) \
			asm volatile("");        \
	}

LOOP(outside)
LOOP(outside_in_callback)
LOOP(under)
LOOP(under_in_callback)
LOOP(under_in_handler)
LOOP(under_in_recursion)

static int compare(const void *a, const void *b, void *work)
{
	((void (*)(void))work)();
	return 0;
}

static void call_through_libc(void (*work)(void))
{
	char pair[2] = {};

	qsort_r(pair, 2, 1, compare, work);
}

static void handle(int signal)
{
	under_in_handler();
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void recurse(int depth)
{
	if (depth)
		recurse(depth - 1);
	else
		under_in_recursion();
}

static void gated(void)
{
	under();
	call_through_libc(under_in_callback);
	raise(SIGUSR1);
	recurse(20);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(1, "usage: phases ROUNDS TURNS [NAP]");
	turns = strtol(argv[2], NULL, 10);
	signal(SIGUSR1, handle);
	for (long rounds = strtol(argv[1], NULL, 10); rounds > 0; rounds--) {
		outside();
		call_through_libc(outside_in_callback);
		gated();
		if (argc > 3)
			usleep(strtol(argv[3], NULL, 10));
	}
	return 0;
}
