// SPDX-License-Identifier: GPL-2.0-only
/* From start to finish on a program that does nothing, each tool with its defaults. */
#include <unistd.h>

#include "rows.h"

#define GOAL 1.5
#define RUNS 7
/* libc calls it once, before main(). */
#define FUNCTION "lib/libc.so.6:__cxa_atexit"

static void measure(const char *recorder, bool over_a_file, struct figure *ms)
{
	uint64_t begun;

	if (over_a_file)
		unlink("perf.data.old");
	else
		remove_recording();
	begun = monotonic_ns();
	finish(spawn("%s -o perf.data -- ./true", recorder));
	figure_add(ms, ms_since(begun));
}

void bench_startup(void)
{
	static const char perf[] = "perf record --no-bpf-event";
	struct figure warming = {};

	setenv("LD_LIBRARY_PATH", "lib", 1);
	measure(perf, false, &warming);
	table("Milliseconds to record `true`", "perf.data | perf record | perfgate `--in` | Ratio");
	for (int over_a_file = 0; over_a_file < 2; over_a_file++) {
		struct figure theirs = {}, ours = {};

		for (int run = 0; run < RUNS; run++) {
			measure(perf, over_a_file, &theirs);
			measure("./perfgate record --summary summary.json --in " FUNCTION,
				over_a_file, &ours);
			expect_windows(1);
		}
		cell("%s", over_a_file ? "Exists" : "Is new");
		cell_figure(&theirs);
		cell_figure(&ours);
		goal(cell_ratio(&ours, &theirs) <= GOAL, "%g at most", GOAL);
	}
}
