// SPDX-License-Identifier: GPL-2.0-only
/* How many of a short window's samples show the probes, and whether the true ones remain. */
#include "rows.h"

#define GOAL_US 10
#define GOAL_PERCENT 5
/* A run has about 1,000 true samples, so chance alone moves their number by 3%. */
#define INTACT 0.9
#define WORK_US 100000L
#define RUNS 3

struct samples {
	struct figure true_ones, others_percent, kernel_percent;
};

/* By address: the probes' samples bear the name of the function, or of any part of the kernel. */
static void classify(unsigned long body, unsigned long body_end, struct samples *samples,
		     bool gated)
{
	struct child *script = spawn("perf script -i perf.data -F ip");
	long all = 0, true_ones = 0, kernel = 0;
	const char *line;

	while ((line = next_line(script))) {
		unsigned long address = strtoul(line, NULL, 16);

		all++;
		true_ones += address >= body && address < body_end;
		kernel += (long)address < 0;
	}
	finish(script);
	expect(true_ones, "samples in the function");
	expect(!gated || all == account("samples", "kept"), "the account's samples in the file");
	figure_add(&samples->true_ones, (double)true_ones);
	figure_add(&samples->others_percent, 100.0 * (double)(all - true_ones) / (double)all);
	figure_add(&samples->kernel_percent, 100.0 * (double)kernel / (double)all);
}

/* With no @trigger, under plain perf. */
static void measure(const char *trigger, long us, struct samples *samples)
{
	struct child *workload = trigger ? start(PERFGATE " " OFTEN " %s -- ./workload", trigger)
					 : start(PERF " " OFTEN " -- ./workload");
	char *rest;
	unsigned long body =
		strtoul(ask(workload, "alternate %ld %ld", WORK_US / us, us), &rest, 16);
	unsigned long body_end = strtoul(rest, NULL, 16);

	finish(workload);
	if (trigger)
		expect_windows(WORK_US / us);
	classify(body, body_end, samples, trigger);
}

/* Returns the share of the true samples that remain. */
static double cells(long us, const char *name, const struct samples *gated,
		    const struct samples *ungated)
{
	cell("%ld µs, %s", us, name);
	cell_figure(&gated->others_percent);
	cell_figure(&gated->kernel_percent);
	cell_figure(&gated->true_ones);
	cell_figure(&ungated->true_ones);
	return cell_ratio(&gated->true_ones, &ungated->true_ones);
}

void bench_purity(void)
{
	table("Samples in short windows",
	      "Window | Not the function's, % | In the kernel, % | True | True, ungated | Ratio");
	for (long us = 1; us <= 100; us *= 10) {
		struct samples ungated = {}, ours = {}, pair = {};
		double remain;

		for (int run = 0; run < RUNS; run++) {
			measure(NULL, us, &ungated);
			measure("--in work", us, &ours);
			measure("--bpf toggle.bpf.o", us, &pair);
		}
		remain = cells(us, "`--in`", &ours, &ungated);
		if (us == GOAL_US)
			goal(median(&ours.others_percent) < GOAL_PERCENT && remain >= INTACT,
			     "under %d%%, ratio %g or more", GOAL_PERCENT, INTACT);
		else
			no_goal();
		cells(us, "uprobe and uretprobe", &pair, &ungated);
		no_goal();
	}
}
