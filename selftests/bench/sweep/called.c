// SPDX-License-Identifier: GPL-2.0-only
/*
 * called OFFSETS RESULT PROGRAM FILE COMMAND...: write to RESULT those of the OFFSETS in FILE that
 * PROGRAM executes. Each has a breakpoint until its first hit. PROGRAM must not fork.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include "tracer.h"

#define INT3 0xcc
#define MAX_BREAKPOINTS 65536

static struct breakpoint {
	uint64_t offset, address;
	uint8_t original;
} breakpoints[MAX_BREAKPOINTS];
static size_t nr_breakpoints;
static FILE *offsets, *result;

static uint8_t swap_byte(pid_t tid, uint64_t address, uint8_t byte)
{
	uint64_t word = tracer_request(PTRACE_PEEKTEXT, tid, address, 0);

	tracer_request(PTRACE_POKETEXT, tid, address, (word & ~0xffUL) | byte);
	return word;
}

static void insert_all(pid_t tid, uint64_t base)
{
	uint64_t offset;

	while (fscanf(offsets, "%" SCNx64, &offset) == 1) {
		uint8_t original = swap_byte(tid, base + offset, INT3);

		if (nr_breakpoints == MAX_BREAKPOINTS)
			errx(125, "more than %d offsets", MAX_BREAKPOINTS);
		if (original != INT3)
			breakpoints[nr_breakpoints++] =
				(struct breakpoint){ offset, base + offset, original };
	}
}

static bool note_hit(pid_t tid, struct user_regs_struct *regs)
{
	for (size_t i = 0; i < nr_breakpoints; i++) {
		const struct breakpoint *hit = &breakpoints[i];

		if (hit->address != regs->rip - 1)
			continue;
		/* Another thread may have hit it at the same time. */
		if (swap_byte(tid, hit->address, hit->original) == INT3)
			fprintf(result, "0x%" PRIx64 "\n", hit->offset);
		regs->rip--;
		tracer_request(PTRACE_SETREGS, tid, 0, (uintptr_t)regs);
		return true;
	}
	return false;
}

int main(int argc, char **argv)
{
	struct tracer tracer = { .mapped = insert_all, .trapped = note_hit };

	if (argc < 6)
		errx(125, "usage: called OFFSETS RESULT PROGRAM FILE COMMAND...");
	offsets = fopen(argv[1], "re");
	result = offsets ? fopen(argv[2], "we") : NULL;
	if (!result)
		err(125, "%s", argv[offsets ? 2 : 1]);
	tracer.program = argv[3];
	tracer.file = argv[4];
	return tracer_run(&tracer, argv + 5);
}
