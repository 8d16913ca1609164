// SPDX-License-Identifier: GPL-2.0-only
/* Functions that gcc -O2 clones or inlines. It marks 'a' between the calls. */
#include "mark.h"

/* Unlike a loop, this is too large to inline. */
#define FOUR_TIMES(call) ((call), (call), (call), (call))

struct request {
	long padding[8];
	int label;
};

static __attribute__((noinline)) void with_constant(int label, int times)
{
	for (int i = 0; i < times; i++)
		mark(label);
}

static __attribute__((noinline)) void with_one_field(const struct request *request)
{
	mark(request->label);
}

/* The test is inlined into direct callers, and the rest becomes the part. */
void guarded(int wanted)
{
	if (__builtin_expect(!wanted, 1))
		return;
	FOUR_TIMES(FOUR_TIMES(mark('d')));
}

static inline __attribute__((always_inline)) void always_inlined(void)
{
	mark('e');
}

static void sometimes_inlined(void)
{
	mark('f');
}

static __attribute__((noipa)) void call_through_pointer(void (*function)(), int argument)
{
	function(argument);
	mark('a');
}

static __attribute__((noipa)) void call_directly(const struct request *request, int one)
{
	with_constant('b', one);
	with_constant('b', one + 1);
	mark('a');
	with_one_field(request);
	mark('a');
	guarded(one);
	mark('a');
	always_inlined();
	sometimes_inlined();
	mark('a');
}

int main(void)
{
	call_directly(&(struct request){ .label = 'c' }, 1);
	call_through_pointer(guarded, 1);
	call_through_pointer(guarded, 0);
	call_through_pointer(sometimes_inlined, 0);
	return 0;
}
