// SPDX-License-Identifier: GPL-2.0-only
/* Switches, for clang to split into a part for each block, or to pad with XRay's sleds. */
#include "ways.h"

#define NR_CASES 6

static int steps;

static __attribute__((noinline)) void gated_split(int way)
{
	switch (way) {
	case 0:
		mark('b');
		steps++;
		return;
	case 1:
		steps += 2;
		mark('b');
		return;
	case 2:
		mark('b');
		steps *= 3;
		return;
	case 3:
		steps ^= 9;
		mark('b');
		steps--;
		return;
	case 4:
		mark('b');
		steps += 5;
		return;
	case 5:
		steps <<= 1;
		mark('b');
		return;
	}
}

/* The table's address is loaded before the loop, and so in another part than the jump. */
static __attribute__((noinline)) void gated_split_loop(int way)
{
	for (;; way = OPAQUE(way - 3)) {
		switch (way) {
		case 0:
			mark('b');
			steps++;
			return;
		case 1:
			steps += 2;
			mark('b');
			return;
		case 2:
			mark('b');
			steps *= 3;
			return;
		case 3:
			mark('b');
			break;
		case 4:
			mark('b');
			steps += 5;
			break;
		case 5:
			steps <<= 1;
			mark('b');
			break;
		}
	}
}

static void play_cases(void (*gated)(int way))
{
	for (int way = 0; way < NR_CASES; way++) {
		gated(OPAQUE(way));
		mark('a');
	}
	steps = OPAQUE(steps);
}

KIND(split)
{
	play_cases(gated_split);
}

KIND(split_loop)
{
	play_cases(gated_split_loop);
}
