// SPDX-License-Identifier: GPL-2.0-only
/* Linked in each of the ways there are. It marks 'a' between the calls. */
#include <string.h>

#include "mark.h"

#define OUT_OF_LINE __attribute__((noipa))

static OUT_OF_LINE void work(void)
{
	mark('b');
	mark('b');
}

static OUT_OF_LINE void work_more(void)
{
	mark('c');
}

/* A jump through the PLT, which each linker lays out in its own way, to an IFUNC. */
static OUT_OF_LINE void *fill(char *page, size_t size)
{
	return memset(page, 1, size);
}

static void picked_fast(void)
{
	mark('e');
}

static void picked_slow(void)
{
	mark('f');
}

static void (*pick(void))(void)
{
	int is_fast = 1;

	/* Or the compiler would drop the other choice. */
	asm("" : "+r"(is_fast));
	return is_fast ? picked_fast : picked_slow;
}

void picked(void) __attribute__((ifunc("pick")));

int main(void)
{
	for (int i = 0; i < 3; i++) {
		work();
		mark('a');
		work_more();
		mark('a');
		fill(fresh_page('d'), 100);
		mark('a');
		picked();
		mark('a');
	}
	return 0;
}
