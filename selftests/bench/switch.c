// SPDX-License-Identifier: GPL-2.0-only
/* On and off from the application, beside the ways that perf has already. */
#include <sys/stat.h>
#include <sys/sysinfo.h>

#include "rows.h"

#define GOAL_NS 20
#define MANY_EVENTS 8
#define NR_LOADS 4

enum way_number {
	WORD,
	USDT,
	ALONE,
	IOCTLS,
	FIFO,
	NR_WAYS
};

static const struct way {
	const char *name, *recorder, *verb;
	long pairs;
} ways[NR_WAYS] = {
	[WORD] = { "`--app --scope all`", PERFGATE " --app --scope all", "header", 500000 },
	[USDT] = { "`--app`, by USDT", PERFGATE " --app", "header", 5000 },
	[ALONE] = { "The header, not under perfgate", NULL, "header", 5000000 },
	[IOCTLS] = { "Its own ENABLE and DISABLE", NULL, "ioctls", 200 },
	[FIFO] = { "perf's control fifo", PERF " -D -1 --control fifo:control,ack", "fifo", 20 },
};

static struct child *start_workload(const struct way *way, int events)
{
	char *more __free = xstrdup("");

	if (!way->recorder)
		return start("./workload");
	while (--events) {
		char *fewer __free = more;

		more = xformat("%s -e cpu-clock", fewer);
	}
	return start("%s%s " SELDOM " -- ./workload", way->recorder, more);
}

static void measure(enum way_number number, int cpus, int events, struct figure *ns)
{
	const struct way *way = &ways[number];
	struct child *workload = start_workload(way, events);

	if (number == IOCTLS)
		ask(workload, "events %d", events);
	if (number == FIFO)
		ask(workload, "fifos");
	ask(workload, "occupy %d", cpus);
	figure_read(ns, ask(workload, "%s %ld", way->verb, way->pairs));
	finish(workload);
	if (number == WORD || number == USDT)
		expect_windows(way->pairs * TIMED_ROUNDS);
}

static const struct figure *dearest(const struct figure *loads)
{
	const struct figure *most = loads;

	for (int load = 1; load < NR_LOADS; load++)
		if (median(&loads[load]) > median(most))
			most = &loads[load];
	return most;
}

void bench_switch(void)
{
	static struct figure ns[NR_WAYS][NR_LOADS];
	int cpus = get_nprocs();
	char *columns __free = xformat(
		"Way | 1 CPU, 1 event | 1 CPU, %d events | %d CPUs, 1 event | %d CPUs, %d events | Dearest / first | First / `--scope all`",
		MANY_EVENTS, cpus, cpus, MANY_EVENTS);

	expect(!mkfifo("control", 0600) && !mkfifo("ack", 0600), "to make perf's fifos");
	table("Nanoseconds to switch on and off, by busy CPUs and events", columns);
	for (enum way_number way = 0; way < NR_WAYS; way++) {
		double growth;

		for (int load = 0; load < NR_LOADS; load++)
			measure(way, load & 2 ? cpus : 1, load & 1 ? MANY_EVENTS : 1,
				&ns[way][load]);
		cell("%s", ways[way].name);
		for (int load = 0; load < NR_LOADS; load++)
			cell_figure(&ns[way][load]);
		growth = cell_ratio(dearest(ns[way]), ns[way]);
		cell_ratio(ns[way], ns[WORD]);
		if (way == WORD)
			goal(median(dearest(ns[way])) <= GOAL_NS && growth <= SLACK,
			     "%d ns, flat within %g", GOAL_NS, SLACK);
		else
			no_goal();
	}
}
