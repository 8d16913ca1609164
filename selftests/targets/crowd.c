// SPDX-License-Identifier: GPL-2.0-only
/* crowd N: N threads are inside outer() at once, and each takes one page fault there, in mark(). */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#define PAGE 4096L

static pthread_barrier_t all_inside;

__attribute__((noinline)) static void mark(char *page)
{
	*page = 1;
}

__attribute__((noinline)) static void *outer(void *page)
{
	pthread_barrier_wait(&all_inside);
	mark(page);
	pthread_barrier_wait(&all_inside);
	return NULL;
}

int main(int argc, char **argv)
{
	long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	char *pages = mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);
	pthread_attr_t small;
	pthread_t thread;

	if (pages == MAP_FAILED)
		errx(2, "usage: crowd N");
	madvise(pages, count * PAGE, MADV_NOHUGEPAGE);
	pthread_barrier_init(&all_inside, NULL, count);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 32 * PAGE);
	for (long i = 0; i < count; i++)
		if (pthread_create(&thread, &small, outer, pages + i * PAGE))
			errx(1, "cannot start thread %ld", i);
	pthread_exit(NULL);
}
