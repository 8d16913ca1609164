// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ways.h"

#define PAGE 4096UL
#define LABEL_SPACE (1UL << 36)
#define MARKS ((char *)0x1a000000000UL)
#define NR_LABELS 6

static __attribute__((constructor)) void map_marks(void)
{
	if (mmap(MARKS, NR_LABELS * LABEL_SPACE, PROT_READ | PROT_WRITE,
		 MAP_ANONYMOUS | MAP_PRIVATE | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) != MARKS)
		err(1, "mmap");
	madvise(MARKS, NR_LABELS * LABEL_SPACE, MADV_NOHUGEPAGE);
}

char *mark_page(char label)
{
	return MARKS + (label - 'a') * LABEL_SPACE + gettid() * PAGE;
}

void mark_forget(char label)
{
	madvise(mark_page(label), PAGE, MADV_DONTNEED);
}

void mark(char label)
{
	__atomic_store_n(mark_page(label), 1, __ATOMIC_RELAXED);
	mark_forget(label);
	NO_TAIL_CALL();
}
