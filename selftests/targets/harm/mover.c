// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replaces the page of moved() with a copy, says "moved", and calls both functions for each line
 * of its input. If HIDDEN, it does so in a way that the file does not show.
 */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "mover.h"

#define PAGE 4096UL

static __attribute__((used)) int calls;

/* The second alignment keeps all other code off the page. */
__asm__(".pushsection hot, \"ax\"\n"
	".subsection 1\n"
	".balign 4096\n"
	"nop\n"
	".popsection");

static __attribute__((noipa, section("hot"), aligned(PAGE))) void moved(void)
{
	calls++;
}

static __attribute__((noipa)) void stays(void)
{
	calls--;
}

static int move_code(void)
{
	size_t size = HIDDEN ? PAGE : (size_t)(hot_end - hot_start) & -PAGE;
	void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (copy == MAP_FAILED)
		return -1;
	memcpy(copy, hot_start, size);
	return mprotect(copy, size, PROT_READ | PROT_EXEC) ||
	       mremap(copy, size, size, MREMAP_FIXED | MREMAP_MAYMOVE, hot_start) == MAP_FAILED;
}

int main(void)
{
	if (move_code())
		return 1;
	setlinebuf(stdout);
	puts("moved");
	while (getchar() == '\n') {
		moved();
		stays();
		puts("called");
	}
	return 0;
}
