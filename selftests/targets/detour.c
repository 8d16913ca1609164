// SPDX-License-Identifier: GPL-2.0-only
/*
 * One call of handle() in a hundred takes a detour of known cost:
 *
 *	detour CALLS WORK_US FAULTS SPIN_US NAP_US
 *
 * Every call takes two page faults and spins for WORK_US. The detour takes FAULTS more, through
 * the same function, then spins and sleeps.
 */
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#define PAGE 4096L
#define STEP __attribute__((noinline))

static long work_us, faults, spin_us, nap_us;
static char *pages;

STEP static long cpu_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

STEP static void spin(long us)
{
	for (long end = cpu_us() + us; cpu_us() < end;)
		for (int i = 0; i < 2000; i++)
			asm("");
}

STEP static void touch(long count)
{
	for (long i = 0; i < count; i++)
		pages[i * PAGE] = 1;
	madvise(pages, count * PAGE, MADV_DONTNEED);
}

STEP static void work(void)
{
	touch(2);
	spin(work_us);
}

/* libc has no frame pointers, so a stack loses the function that calls it. */
STEP static void nap(long us)
{
	nanosleep(&(struct timespec){ us / 1000000, us % 1000000 * 1000 }, NULL);
}

STEP static void detour(void)
{
	touch(faults);
	spin(spin_us);
	if (nap_us)
		nap(nap_us);
}

STEP static void route(long call)
{
	work();
	if (call % 100 == 99)
		detour();
}

STEP static void handle(long call)
{
	route(call);
}

int main(int argc, char **argv)
{
	if (argc != 6)
		errx(2, "usage: detour CALLS WORK_US FAULTS SPIN_US NAP_US");
	work_us = strtol(argv[2], NULL, 10);
	faults = strtol(argv[3], NULL, 10);
	spin_us = strtol(argv[4], NULL, 10);
	nap_us = strtol(argv[5], NULL, 10);
	pages = mmap(NULL, (faults + 2) * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		     -1, 0);
	if (pages == MAP_FAILED)
		err(1, "mmap");
	madvise(pages, (faults + 2) * PAGE, MADV_NOHUGEPAGE);
	/* So that no call pays for the first use of the code. */
	route(99);
	for (long call = 0, calls = strtol(argv[1], NULL, 10); call < calls; call++)
		handle(call);
	return 0;
}
