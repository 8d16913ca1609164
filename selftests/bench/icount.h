/* SPDX-License-Identifier: GPL-2.0-only */
/* Under QEMU's -icount shift=0, a nanosecond of the guest's clock is one instruction. */
#ifndef PERFGATE_BENCH_ICOUNT_H
#define PERFGATE_BENCH_ICOUNT_H

#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

static inline long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

/* Two instructions a turn. */
static inline long time_spin(unsigned long turns)
{
	long start = now();

	asm volatile("1: dec %0; jnz 1b" : "+r"(turns));
	return now() - start;
}

static inline bool clock_counts_instructions(void)
{
	for (int attempt = 0; attempt < 10; attempt++)
		if (labs(time_spin(200000) - time_spin(100000) - 200000) < 100)
			return true;
	return false;
}

#endif
