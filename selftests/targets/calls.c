// SPDX-License-Identifier: GPL-2.0-only
/*
 * calls THRESHOLD_US FAST FAST_US SLOW SLOW_US [GAP_US]: call request() FAST times briefly, and
 * SLOW times among those at length, with the first 8 ms in prologue(). A busy machine can make
 * any call slow, so it prints how many took the threshold as seen from inside, and from outside.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define PROLOGUE_US 8000

static long microseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Short work by the wall clock, which takes no system call. Long work by its own CPU time. */
static long progress(long us)
{
	return microseconds(us < 2000 ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID);
}

#define DEFINE_WORK(name)                                               \
	void name(long us)                                              \
	{                                                               \
		for (long end = progress(us) + us; progress(us) < end;) \
			for (long i = 0; i < us * 8; i++)               \
				asm volatile("# " #name);               \
	}

static DEFINE_WORK(brief);
static DEFINE_WORK(prologue);
static DEFINE_WORK(lengthy);
static DEFINE_WORK(between);

static long request(long us, int slow)
{
	long start = microseconds(CLOCK_MONOTONIC);

	if (slow)
		prologue(PROLOGUE_US);
	(slow ? lengthy : brief)(slow ? us - PROLOGUE_US : us);
	return microseconds(CLOCK_MONOTONIC) - start;
}

int main(int argc, char **argv)
{
	long threshold, fast, slow, surely = 0, maybe = 0, numbers[6] = {};

	if (argc < 6 || argc > 7)
		errx(2, "usage: calls THRESHOLD_US FAST FAST_US SLOW SLOW_US [GAP_US]");
	for (int i = 1; i < argc; i++)
		numbers[i - 1] = strtol(argv[i], NULL, 10);
	threshold = numbers[0];
	fast = numbers[1];
	slow = numbers[3];
	for (long call = 0; call < fast + slow; call++) {
		int is_slow = (call + 1) * slow / (fast + slow) > call * slow / (fast + slow);
		long start = microseconds(CLOCK_MONOTONIC);

		surely += request(numbers[is_slow ? 4 : 2], is_slow) > threshold;
		maybe += microseconds(CLOCK_MONOTONIC) - start >= threshold;
		between(numbers[5]);
	}
	printf("%ld %ld\n", surely, maybe);
	return 0;
}
