// SPDX-License-Identifier: GPL-2.0-only
/* Calls that end at a ret, wherever the optimiser has put it. The tests check the shapes. */
#include "ways.h"

static void call_with_each(void (*gated)(int which), int count)
{
	for (int i = 0; i < count; i++) {
		gated(i);
		mark('a');
	}
}

KIND(locked_first)
{
	/* QEMU faults once to read and once to write. This leaves only the write's fault. */
	__atomic_load_n(mark_page('b'), __ATOMIC_RELAXED);
	locked_first(mark_page('b'));
	mark_forget('b');
}

KIND(returns)
{
	call_with_each(gated_returns, 3);
}

static __attribute__((cold)) void rarely(void)
{
	mark('b');
	NO_TAIL_CALL();
}

/* Its cold part rejoins it for 1, and leaves by itself for 2. */
static void gated_cold(int which)
{
	mark('b');
	if (which == 2) {
		rarely();
		mark('b');
		return;
	}
	if (which == 1)
		rarely();
	mark('b');
	NO_TAIL_CALL();
}

KIND(cold)
{
	call_with_each(gated_cold, 3);
}

static void callee(void)
{
	mark('b');
	NO_TAIL_CALL();
}

static void gated_tail(void)
{
	mark('b');
	callee();
}

/* The callee's ret must end nothing when something else has called it. */
static void gated_around_callee(void)
{
	callee();
	gated_tail();
	callee();
}

KIND(tail)
{
	gated_tail();
	mark('a');
	gated_tail();
	mark('a');
}

KIND(around_callee)
{
	gated_around_callee();
	mark('a');
}

static void gated_plt(void)
{
	mark('b');
	library_callee(mark);
}

/* With lazy binding, only the first call goes through the loader. */
KIND(plt)
{
	gated_plt();
	mark('a');
	gated_plt();
	mark('a');
}

static void gated_indirect(void (*next)(void))
{
	mark('b');
	OPAQUE(next)();
}

static void indirect_again(void)
{
	gated_indirect(callee);
	mark('b');
	NO_TAIL_CALL();
}

static void jump_to_indirect(void)
{
	gated_indirect(callee);
}

KIND(indirect)
{
	gated_indirect(callee);
	mark('a');
	gated_indirect(indirect_again);
	mark('a');
	jump_to_indirect();
	mark('a');
}

static void pointer_to_pointer(void (*next)(void))
{
	mark('b');
	OPAQUE(next)();
}

/* Only the second call's return cannot be seen. */
KIND(cut_short)
{
	void (*pointer)(void (*next)(void)) = OPAQUE(&pointer_to_pointer);

	pointer_to_pointer(callee);
	mark('a');
	pointer(callee);
	mark('a');
}

/* The comments keep the cases from being merged. */
#define MARK_AS(n)                     \
	({                             \
		asm volatile("# " #n); \
		mark('b');             \
		asm volatile("# " #n); \
	})

static inline __attribute__((always_inline)) void choose(int which)
{
	switch (which) {
	case 0:
		MARK_AS(0);
		break;
	case 1:
		MARK_AS(1);
		break;
	case 2:
		MARK_AS(2);
		break;
	case 3:
		MARK_AS(3);
		break;
	case 4:
		MARK_AS(4);
		break;
	case 5:
		MARK_AS(5);
		break;
	}
}

/* It jumps before it has a frame, just as a tail call would. */
static void gated_table(int which)
{
	choose(which);
}

static void gated_framed_table(int which)
{
	mark('b');
	choose(which);
}

KIND(table)
{
	call_with_each(gated_table, 7);
}

KIND(framed_table)
{
	call_with_each(gated_framed_table, 7);
}

static void pong(int left);

static void gated_mutual(int left)
{
	mark('b');
	if (left)
		pong(left - 1);
}

static void pong(int left)
{
	mark('b');
	if (left)
		gated_mutual(left - 1);
}

KIND(mutual)
{
	call_with_each(gated_mutual, 5);
}

static void gated_deep(int depth)
{
	if (depth)
		gated_deep(depth - 1);
	if (depth % 1000 == 0)
		mark('b');
	NO_TAIL_CALL();
}

KIND(deep)
{
	gated_deep(5000);
	mark('a');
	gated_deep(5000);
	mark('a');
}

/* Past the 64 returns that a uretprobe follows, and within the 127 frames that perf does. */
KIND(hundred_deep)
{
	gated_deep(99);
	mark('a');
}

static inline __attribute__((always_inline)) void burn(void)
{
	for (int i = 0; i < 1000000; i++)
		asm volatile("");
}

static void burn_outside(void)
{
	burn();
}

static void burn_inside(void)
{
	burn();
}

static void gated_timed(void)
{
	burn_inside();
	NO_TAIL_CALL();
}

KIND(timed)
{
	for (int i = 0; i < 1000; i++) {
		gated_timed();
		burn_outside();
	}
}
