// SPDX-License-Identifier: GPL-2.0-only
/*
 * tails [PLUGIN]: functions that leave their own code by a jump. Each marks 'b' before the jump
 * and 'c' after it. The code that they jump to marks 'a' when it is reached in another way.
 */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>

#include "tails.h"

#define OUT_OF_LINE __attribute__((noipa))
#define NO_TAIL_CALL() ({ asm volatile(""); })

#define CALLEE(name)                     \
	OUT_OF_LINE void name(int label) \
	{                                \
		mark(label);             \
		NO_TAIL_CALL();          \
	}

#define JUMPER(name, callee)        \
	OUT_OF_LINE void name(void) \
	{                           \
		mark('b');          \
		callee('c');        \
	}

static CALLEE(common);
static CALLEE(unshared);
static CALLEE(last);
CALLEE(exported_callee);

void (*pointer)(int) = common;

static OUT_OF_LINE void relay(int label)
{
	mark(label);
	last(label);
}

static JUMPER(called_directly, common);
static JUMPER(to_pointer, pointer);
static JUMPER(to_library, library_callee);
static JUMPER(hands_over, unshared);
static JUMPER(sole_tail_caller, relay);
static JUMPER(ambiguous, common);
static JUMPER(ambiguous_to_pointer, pointer);
JUMPER(exported, common);
JUMPER(to_exported, exported_callee);

static inline __attribute__((always_inline)) void inlined_jumper(void)
{
	mark('b');
	common('c');
}

static OUT_OF_LINE void holds_a_copy(void)
{
	mark('a');
	inlined_jumper();
}

static OUT_OF_LINE __attribute__((cold)) void complain(void)
{
}

static OUT_OF_LINE void with_cold_part(int fail)
{
	mark('b');
	if (fail) {
		complain();
		mark('c');
	}
	mark('b');
	NO_TAIL_CALL();
}

/* It jumps to its cold part before it has a frame, which looks like a tail call. */
static OUT_OF_LINE void with_early_cold_part(int fail)
{
	if (fail) {
		complain();
		mark('c');
		NO_TAIL_CALL();
	}
}

static OUT_OF_LINE void through_pointer(void (*function)())
{
	function(1);
	NO_TAIL_CALL();
}

/* After each line of input, so that the plugin's table is ready before its marks. */
static void serve(const char *path)
{
	void *plugin = dlopen(path, RTLD_NOW);
	void (*play)(int) = plugin ? dlsym(plugin, "play") : NULL;
	FILE *cue = fopen("cue", "r"), *answer = fopen("answer", "w");
	char line[16];

	if (!play || !cue || !answer)
		errx(1, "cannot load %s", path);
	for (int round = 0;; round++) {
		play(round);
		fprintf(answer, "0 0\n");
		fflush(answer);
		if (!fgets(line, sizeof(line), cue) || line[0] == 'e')
			return;
	}
}

int main(int argc, char **argv)
{
	if (argc > 1) {
		exported();
		exported_callee('a');
		through_pointer(to_exported);
		serve(argv[1]);
		return 0;
	}
	called_directly();
	common('a');
	to_pointer();
	pointer('a');
	to_library();
	library_callee('a');
	library_jumper();
	through_pointer(hands_over);
	through_pointer(sole_tail_caller);
	relay('a');
	last('a');
	ambiguous();
	through_pointer(ambiguous);
	through_pointer(ambiguous_to_pointer);
	holds_a_copy();
	through_pointer(with_cold_part);
	through_pointer(with_early_cold_part);
	mark('a');
	return 0;
}
