// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "perf/rate.h"
#include "util/list.h"
#include "util/memory.h"
#include "util/perf_event.h"
#include "util/process.h"
#include "util/text.h"

#define TRIALS 7
#define TRIAL_NS 200000
/* Speeds are rounded to this, so that recordings on one machine tend to have one period. */
#define MHZ_STEP 100
/* For a counter that does not run here, as where the CPUs are of several kinds. */
#define USUAL_MHZ 3000

struct reading {
	uint64_t cycles, running_ns;
};

static uint64_t time_a_spin(int counter)
{
	struct reading before, after;
	uint64_t end;

	if (read(counter, &before, sizeof(before)) != sizeof(before))
		return 0;
	for (end = monotonic_ns() + TRIAL_NS; monotonic_ns() < end;)
		;
	if (read(counter, &after, sizeof(after)) != sizeof(after) ||
	    after.running_ns == before.running_ns)
		return 0;
	return 1000 * (after.cycles - before.cycles) / (after.running_ns - before.running_ns);
}

static uint64_t measure_mhz(void)
{
	const struct perf_event_attr attr = { .type = PERF_TYPE_HARDWARE,
					      .config = PERF_COUNT_HW_CPU_CYCLES,
					      .read_format = PERF_FORMAT_TOTAL_TIME_RUNNING };
	int counter __close = perf_event_open_disabled(attr, 0, -1);
	uint64_t mhz[TRIALS], steps;

	if (counter < 0 || ioctl(counter, PERF_EVENT_IOC_ENABLE, 0))
		return USUAL_MHZ;
	for (int i = 0; i < TRIALS; i++)
		mhz[i] = time_a_spin(counter);
	/* The median, as a virtual CPU's host may take it away during any one trial. */
	qsort(mhz, TRIALS, sizeof(*mhz), compare_keys);
	steps = (mhz[TRIALS / 2] + MHZ_STEP / 2) / MHZ_STEP;
	return steps ? steps * MHZ_STEP : USUAL_MHZ;
}

static uint64_t cpu_mhz(void)
{
	static uint64_t mhz;

	mhz = mhz ?: measure_mhz();
	return mhz;
}

uint64_t rate_cycles_to_ns(uint64_t cycles)
{
	return (uint64_t)((double)cycles * 1000 / (double)cpu_mhz());
}

/* perf lowers a frequency to the kernel's limit, but not a period. Half leaves room for a faster CPU. */
static uint64_t allowed_hz(void)
{
	FILE *file __fclose = fopen("/proc/sys/kernel/perf_event_max_sample_rate", "re");
	char line[32];

	if (!file || !fgets(line, sizeof(line), file))
		return DEFAULT_HZ;
	return MIN(DEFAULT_HZ, strtoull(line, NULL, 10) / 2 ?: 1);
}

static uint64_t prime_from(uint64_t number)
{
	for (uint64_t divisor = 2; divisor * divisor <= number; divisor++) {
		if (number % divisor == 0) {
			number++;
			divisor = 1;
		}
	}
	return number;
}

/* Not precise ones: PEBS writes the samples of a fixed period in batches. */
static bool are_plain_cycles(const char *events)
{
	char *copy __free = xstrdup(events);
	char *rest = copy, *event;

	while ((event = strsep(&rest, ","))) {
		const char *modifiers = text_after(text_after(event, "cpu-") ?: event, "cycles");

		if (!modifiers || modifiers[strspn(modifiers, ":ukhGHID")])
			return false;
	}
	return true;
}

uint64_t rate_default_period(const char *events)
{
	int cycles __close = -1;

	if (!are_plain_cycles(events))
		return 0;
	/* Without a PMU, perf falls back to a clock. The kernel never adapts that one's period. */
	cycles = perf_event_open_trial(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
	return cycles < 0 ? 0 : prime_from(cpu_mhz() * 1000000 / allowed_hz());
}
