// SPDX-License-Identifier: GPL-2.0-only
/* What it costs a busy server to have its calls timed: by one probe, and by a probe at each end. */
#include "rows.h"

#define RUNS 7
#define GETS 1000000
/* Two probes make each GET so dear that fewer do. */
#define DEAR_GETS 150000
#define SLOW " call --slower-than 5ms " DWARF
#define GOAL 7

static void add_row(const char *recorder, const struct figure *ns, const struct figure *both_ends)
{
	cell("%s", recorder);
	cell_figure(ns);
	cell("%.1f", median(both_ends) / median(ns));
}

void bench_one_probe(void)
{
	struct figure plain = {}, one = {}, typical = {}, both_ends = {};
	struct child *server = start_redis();

	for (int run = 0; run < RUNS; run++) {
		figure_add(&plain, time_gets(PERF " " DWARF, server->pid, GETS));
		figure_add(&one, time_gets(PERFGATE " --under" SLOW, server->pid, GETS));
		expect(account("windows", "calls") >= GETS, "a probe's hit for each GET");
		figure_add(&typical,
			   time_gets(PERFGATE " --typical 1000 --under" SLOW, server->pid, GETS));
		figure_add(&both_ends, time_gets(PERFGATE " --in" SLOW, server->pid, DEAR_GETS));
		expect(account("windows", "closed") >= DEAR_GETS, "a window for each GET");
	}
	stop_redis(server);

	table("redis: CPU nanoseconds for each pipelined GET, with --slower-than 5ms and DWARF stacks",
	      "Recorder | Nanoseconds | Times cheaper than `--in`");
	add_row("`perf record`, which times nothing", &plain, &both_ends);
	no_goal();
	add_row("`--under call`", &one, &both_ends);
	goal(median(&both_ends) >= GOAL * median(&one), "%d at least", GOAL);
	add_row("`--under call --typical 1000`", &typical, &both_ends);
	goal(median(&both_ends) >= GOAL * median(&typical), "%d at least", GOAL);
	add_row("`--in call`", &both_ends, &both_ends);
	no_goal();
}
