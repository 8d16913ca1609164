// SPDX-License-Identifier: GPL-2.0-only
/* Ten times the threads, or ten times the windows, beside ourselves at a tenth. */
#include <sys/resource.h>

#include "rows.h"

#define RUNS 3
#define FACTOR 10
#define DEFAULT_FILES 1024
#define RECORD PERFGATE " " SELDOM " --in with_push"

struct size {
	long threads, calls;
};

struct cost {
	struct figure whole_ms, calls_ms, mb;
};

static void measure(struct size size, bool attach, struct cost *cost)
{
	uint64_t begun = monotonic_ns(), released;
	struct child *workload = attach ? start("./workload") : start(RECORD " -- ./workload");
	struct child *perfgate = workload;

	ask(workload, "gather %ld", size.threads);
	if (attach) {
		begun = monotonic_ns();
		perfgate = start(RECORD " -p %d " UNTIL_FINISHED, workload->pid);
	}
	released = monotonic_ns();
	ask(workload, "release %ld", size.calls);
	figure_add(&cost->calls_ms, ms_since(released));
	figure_add(&cost->mb, finish_with_peak_mb(perfgate));
	figure_add(&cost->whole_ms, ms_since(begun));
	if (attach)
		finish(workload);
	expect_windows(size.threads * size.calls);
}

static void print_growth(const char *name, const char *what, const struct figure *tenth,
			 const struct figure *full, double most)
{
	cell("%s: %s", name, what);
	cell_figure(tenth);
	cell_figure(full);
	goal(cell_ratio(full, tenth) <= most, "%g at most", most);
}

static void compare(struct size small, struct size large, bool attach)
{
	char *name __free =
		xformat("%ld x %ld, %s", large.threads, large.calls, attach ? "`-p`" : "command");
	struct cost tenth = {}, full = {};

	for (int run = 0; run < RUNS; run++) {
		measure(small, attach, &tenth);
		measure(large, attach, &full);
	}
	print_growth(name, "whole run, ms", &tenth.whole_ms, &full.whole_ms, FACTOR * SLACK);
	print_growth(name, "the calls, ms", &tenth.calls_ms, &full.calls_ms, FACTOR * SLACK);
	print_growth(name, "memory, MB", &tenth.mb, &full.mb, SLACK);
}

void bench_scale(void)
{
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = DEFAULT_FILES;
	expect(!setrlimit(RLIMIT_NOFILE, &files), "to set the limit on descriptors");
	table("Ten times the threads or the windows, with a soft limit of 1,024 descriptors",
	      "Threads x windows in each | At a tenth | In full | Ratio");
	for (int attach = 0; attach < 2; attach++) {
		compare((struct size){ 100, 100 }, (struct size){ 1000, 100 }, attach);
		compare((struct size){ 1, 10000 }, (struct size){ 1, 100000 }, attach);
	}
}
