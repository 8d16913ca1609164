// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <sys/mman.h>

#include "mark.h"

#define PAGE 4096UL
#define LABEL_SPACE (1UL << 36)
#define MARKS ((char *)0x1a000000000UL)

char *fresh_page(int label)
{
	char *page = mmap(MARKS + (label - 'a') * LABEL_SPACE, PAGE, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);

	if (page == MAP_FAILED)
		err(1, "mmap");
	return page;
}

void mark(int label)
{
	__atomic_store_n(fresh_page(label), 1, __ATOMIC_RELAXED);
}
