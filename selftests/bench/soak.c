// SPDX-License-Identifier: GPL-2.0-only
/* --slower-than and --windows over a long run, and at high rates. */
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "rows.h"
#include "util/text.h"

#define SLOWER_THAN "--slower-than 5ms"
#define DEFAULT_SECONDS 600
#define RATE 10000L
#define CALL_US 50
/* Longer than the sieve takes to write what it has kept. */
#define SETTLE_SECONDS 1
/* DWARF stacks fill 80 MB a second. */
#define MAX_BURST_SECONDS 10
#define KEEPS_UP 0.99

static long soak_seconds(void)
{
	const char *text = getenv("SOAK_SECONDS");
	long seconds = DEFAULT_SECONDS;

	expect(!text || (text_to_number(text, 1000000, &seconds) && seconds >= 10),
	       "SOAK_SECONDS to be a number from 10 up");
	return seconds;
}

static long slow_calls_in(long seconds)
{
	return howmany(seconds, SLOW_EVERY);
}

static long lost_samples(void)
{
	return account("samples", "lost") + account("samples", "unheld");
}

/* A busy machine makes more calls slow than were meant to be. */
static double windows_written(void)
{
	FILE *file __fclose = fopen("perf.data.windows", "r");
	char line[1024];
	double count = 0;

	expect(file, "a windows file");
	while (fgets(line, sizeof(line), file))
		count += strstr(line, "\"outcome\"") != NULL;
	return count;
}

static double print_growth(const char *what, double early, double late)
{
	cell("%s", what);
	cell("%.2f", early);
	cell("%.2f", late);
	cell("%.2f", late / early);
	return late / early;
}

void bench_soak(void)
{
	long seconds = soak_seconds(), first = seconds / 10;
	long slow = slow_calls_in(first) + slow_calls_in(seconds - first);
	char *columns __free = xformat("Measure | At %ld s | At %ld s | Ratio", first, seconds);
	struct child *perfgate =
		start(PERFGATE " " OFTEN " " DWARF " " SLOWER_THAN " --in work -- ./workload");
	double memory[2], file[2], kept[2];

	for (int part = 0; part < 2; part++) {
		ask(perfgate, "pace %ld %d %ld", RATE, CALL_US, part ? seconds - first : first);
		sleep(SETTLE_SECONDS);
		memory[part] = part ? finish_with_peak_mb(perfgate) : peak_mb();
		file[part] = file_mb("perf.data");
		kept[part] = windows_written();
	}
	expect_windows(RATE * seconds);
	expect(account("windows", "kept") >= slow, "every slow call to be kept");

	table("One long run of `" SLOWER_THAN "`, with DWARF stacks at 10 kHz", columns);
	goal(print_growth("Peak memory, MB", memory[0], memory[1]) <= SLACK, "%g at most", SLACK);
	print_growth("File, MB", file[0], file[1]);
	no_goal();
	print_growth("Windows kept", kept[0], kept[1]);
	no_goal();
	goal(print_growth("File for each, MB", file[0] / kept[0], file[1] / kept[1]) <= SLACK,
	     "%g at most", SLACK);
	printf("\nOf %ld windows, %ld were meant to be slow. %ld samples were lost.\n",
	       RATE * seconds, slow, lost_samples());
}

static void keep_up(const char *mode, const char *sampling, long rate, long us)
{
	long seconds = MIN(soak_seconds() / 10, MAX_BURST_SECONDS), lost;
	struct child *perfgate = start(PERFGATE " %s %s --in work -- ./workload", mode, sampling);
	double reached = strtod(ask(perfgate, "pace %ld %ld %ld", rate, us, seconds), NULL);
	double memory = finish_with_peak_mb(perfgate);

	expect_windows(rate * seconds);
	lost = account("windows", "lost");
	expect(account("windows", "kept") + lost >=
		       (strcmp(mode, SLOWER_THAN) != 0 ? rate * seconds : slow_calls_in(seconds)),
	       "each window that is due to be kept or counted as lost");
	cell("`%s %s`", mode, sampling);
	cell("%ld", rate);
	cell("%.0f", reached);
	cell("%ld", lost);
	cell("%ld", lost_samples());
	cell("%.1f", memory);
	goal(reached >= KEEPS_UP * (double)rate && !lost && !lost_samples(),
	     "the rate, and nothing lost");
	remove_recording();
}

void bench_keep_up(void)
{
	static const char *const modes[] = { SLOWER_THAN, "--windows" };

	table("Keeping up",
	      "Options | Windows a second | Reached | Windows lost | Samples lost | Peak memory, MB");
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		keep_up(modes[i], "-F 3989", 100000, 1);
		keep_up(modes[i], OFTEN " " DWARF, 1000, 800);
	}
}
