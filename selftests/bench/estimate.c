// SPDX-License-Identifier: GPL-2.0-only
/* The account's estimate, beside the CPU time that the target needs beyond what it does under perf. */
#include "rows.h"

#define RUNS 3
#define TOLERANCE 1.5
#define GETS 50000
#define PLAIN_GETS 300000
#define CALL_TURNS 1500
#define CALLS (CALL_TURNS * TIMED_ROUNDS)
#define TURNS 10000
#define FORKS 1000
#define CROWD 1500

enum {
	ALONE,
	BUSY,
	SWITCHES,
	CHILDREN,
	NEWEST,
	THREADS,
	FORKING,
	REDIS,
	NR_LOADS
};

/* Requests to the workload: one that prepares, and one that is timed and does so many operations. */
static const struct load {
	const char *name, *prepare, *verb;
	int crowd, turns, operations;
} loads[NR_LOADS] = {
	[ALONE] = { "A call", "children", "push", 0, CALL_TURNS, CALLS },
	[BUSY] = { "A call, on a busy CPU", "pin", "push", 0, CALL_TURNS, CALLS },
	[SWITCHES] = { "A switch between two threads", "pin", "rally", 0, TURNS, 2 * TURNS },
	[CHILDREN] = { "A call by the parent of 1,500", "children", "push", CROWD, CALL_TURNS,
		       CALLS },
	[NEWEST] = { "A call by its newest child", "children", "delegate", CROWD, CALLS, CALLS },
	[THREADS] = { "A call beside 1,500 threads", "gather", "push", CROWD, CALL_TURNS, CALLS },
	[FORKING] = { "A fork and an exit", "pin", "forks", 0, FORKS, FORKS },
	[REDIS] = { "A pipelined GET in redis" },
};

/* Nanoseconds for each operation. */
static struct result {
	struct figure plain, gated, added, estimate;
} results[NR_LOADS];

static double measure(const char *recorder, const struct load *load)
{
	struct child *workload = start("%s -- ./workload", recorder);
	double before, after;

	ask(workload, "%s %d", load->prepare, load->crowd);
	before = strtod(ask(workload, "cpu"), NULL);
	ask(workload, "%s %d", load->verb, load->turns);
	after = strtod(ask(workload, "cpu"), NULL);
	finish(workload);
	remove_recording();
	return (after - before) / load->operations;
}

static double cost_of_each(int operations)
{
	return (double)account("overhead", "cost_ns") / operations;
}

static void add_run(struct result *result, double plain, double gated, double estimate)
{
	figure_add(&result->plain, plain);
	figure_add(&result->gated, gated);
	figure_add(&result->added, gated - plain);
	figure_add(&result->estimate, estimate);
}

static void run_load(int which)
{
	const struct load *load = &loads[which];
	struct child *hog = which == BUSY ? start("./workload") : NULL;

	if (hog) {
		ask(hog, "pin 0");
		ask(hog, "occupy 3");
	}
	for (int run = 0; run < RUNS; run++) {
		double plain = measure(PERF, load);
		double gated = measure(PERFGATE " --in with_push", load);
		bool calls = load->operations == CALLS;

		expect_windows(calls ? CALLS : 0);
		/* A window's cost leaves out the crowd's birth, as the timing does. */
		add_run(&results[which], plain, gated,
			calls ? (double)account("overhead", "window_ns")
			      : cost_of_each(load->operations));
	}
	if (hog)
		finish(hog);
}

static void run_redis(void)
{
	struct child *server = start_redis();

	for (int run = 0; run < RUNS; run++) {
		double plain = time_gets(PERF, server->pid, PLAIN_GETS);
		double gated = time_gets(PERFGATE " --in call", server->pid, GETS);

		add_run(&results[REDIS], plain, gated, cost_of_each(GETS));
	}
	stop_redis(server);
}

static void print_growth(const char *name, const struct figure *figure, const struct figure *peer)
{
	cell("%s", name);
	cell_figure(figure);
	cell_figure(peer);
	goal(cell_ratio(figure, peer) <= SLACK, "%g at most", SLACK);
}

void bench_estimate(void)
{
	for (int which = 0; which < REDIS; which++)
		run_load(which);
	run_redis();

	table("The target's CPU nanoseconds under `--in`",
	      "Operation | Under perf record | Added, estimated | Added, measured | Ratio");
	for (int which = 0; which < NR_LOADS; which++) {
		const struct result *result = &results[which];
		double ratio;

		cell("%s", loads[which].name);
		cell_figure(&result->plain);
		cell_figure(&result->estimate);
		cell_figure(&result->added);
		ratio = cell_ratio(&result->estimate, &result->added);
		goal(ratio <= TOLERANCE && ratio >= 1 / TOLERANCE, "within %g times", TOLERANCE);
	}
	table("What the target's tasks cost", "Operation | Nanoseconds | The peer's | Ratio");
	print_growth("A switch, beside perf record", &results[SWITCHES].gated,
		     &results[SWITCHES].plain);
	print_growth("A call with 1,500 children, beside none", &results[CHILDREN].gated,
		     &results[ALONE].gated);
}
