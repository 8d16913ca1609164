// SPDX-License-Identifier: GPL-2.0-only
/* The exit finder, on functions of this program. In assembly, so that no compiler reshapes them. */
#include "symbols/exits.h"
#include "tap.h"

#define FUNCTION(name, body)                                                      \
	asm(".text; .type " #name ", @function; " #name ": .cfi_startproc; " body \
	    "; .cfi_endproc; .size " #name ", . - " #name)

FUNCTION(two_returns, "test %edi, %edi; je 1f; ret; 1: mov $0xc3c3c3c3, %eax; rep ret");
FUNCTION(looping, "dec %edi; jne looping; ret");
FUNCTION(
	with_switch,
	"lea 2f(%rip), %rdx; movslq (%rdx,%rdi,4), %rax; add %rdx, %rax; jmp *%rax; 1: ret; 3: ret; .pushsection .rodata; 2: .long 1b - 2b, 3b - 2b; .popsection");
FUNCTION(tail, "test %edi, %edi; jne two_returns; ret");
FUNCTION(indirect_tail, "test %edi, %edi; je 1f; jmp *%rsi; 1: ret");
FUNCTION(
	cold,
	"push %rbx; .cfi_def_cfa_offset 16; jne two_returns; pop %rbx; .cfi_def_cfa_offset 8; ret");
FUNCTION(endless, "nop; 1: jmp 1b");
FUNCTION(locked, "lock incl (%rdi); ret");
FUNCTION(vector, "vpxor %xmm0, %xmm0, %xmm0; ret");
FUNCTION(data_inside, "jmp 1f; .byte 0xb8; 1: nop; nop; nop; ret; ret");

static struct image *image;

static const char *find(const char *name, struct exits *exits)
{
	struct symbols found = {};
	const char *problem = "is missing";

	exits_free(exits);
	image_find_functions(image, name, &found);
	if (found.count == 1)
		problem = exits_find(image, &found.items[0], exits);
	free(found.items);
	return problem;
}

static void returns_are_instructions_not_bytes(void)
{
	struct exits exits __cleanup(exits_free) = {};

	CHECK_TEXT(find("two_returns", &exits), NULL);
	if (!CHECK(exits.returns.count == 2))
		return;
	CHECK(exits.returns.items[0] == exits.entry + 4);
	CHECK(exits.returns.items[1] == exits.entry + 10);
	CHECK(!exits.loops_to_entry);
}

static void jumps_within_are_not_exits(void)
{
	struct exits exits __cleanup(exits_free) = {};

	CHECK_TEXT(find("looping", &exits), NULL);
	CHECK(exits.loops_to_entry);
	CHECK_TEXT(find("with_switch", &exits), NULL);
	CHECK(exits.returns.count == 2);
}

static void unseen_exits_and_unsafe_probes_are_refused(void)
{
	static const char *const cases[][2] = {
		{ "tail", "tail call" },
		{ "indirect_tail", "indirect tail call" },
		{ "cold", "cold part" },
		{ "endless", "no ret" },
		{ "locked", "cannot probe" },
		{ "vector", "cannot probe" },
		{ "data_inside", "not instructions" },
	};
	struct exits exits __cleanup(exits_free) = {};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		CHECK(strstr(find(cases[i][0], &exits) ?: "", cases[i][1]));
}

int main(void)
{
	const char *problem;

	image = image_open("/proc/self/exe", "exits_test", &problem);
	if (!image)
		return 1;
	RUN(returns_are_instructions_not_bytes);
	RUN(jumps_within_are_not_exits);
	RUN(unseen_exits_and_unsafe_probes_are_refused);
	image_close(image);
	return tap_done();
}
