// SPDX-License-Identifier: GPL-2.0-only
/* Built with a frame pointer and no unwind data. It loses its name too, so nothing says where it begins. */
#include <alloca.h>

static void nameless(void (*marker)(char label), char label, int bytes)
{
	void *room = alloca(bytes);

	asm volatile("" : : "r"(room) : "memory");
	marker(label);
	asm volatile("" : : "r"(room) : "memory");
}

void (*const call_with_no_tables)(void (*marker)(char label), char label, int bytes) = nameless;
