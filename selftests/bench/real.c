// SPDX-License-Identifier: GPL-2.0-only
/* sqlite3, with about a tenth of its time in parsing, under each way to get those stacks. */
#include <signal.h>

#include "rows.h"
#include "util/text.h"

#define FUNCTION "sqlite3_prepare_v2"
#define PROBE "lib/libsqlite3.so.0:" FUNCTION
#define GOAL 1.2
#define RUNS 5
#define QUERIES (in_guest() ? 10 : 150)
/* The first sets the time to parse a query, and the second the time to run it. */
#define CONSTANTS 1000
#define ROWS 20000

enum way_number {
	ALONE,
	GATED,
	PLAIN,
	OVERWRITE,
	BPFTRACE,
	NR_WAYS
};

static const struct way {
	const char *name, *keeps, *recorder;
} ways[NR_WAYS] = {
	[ALONE] = { "None", "nothing", NULL },
	[GATED] = { "perfgate", "the windows' stacks", PERFGATE " --in " PROBE },
	[PLAIN] = { "perf record", "every stack", PERF },
	[OVERWRITE] = { "perf record --overwrite", "the last ring of stacks", PERF " --overwrite" },
	[BPFTRACE] = { "bpftrace", "counts, by frame pointer", NULL },
};

/* bpftrace's timer samples every CPU, which only a guest is for. There one run is exact. */
static bool in_guest(void)
{
	return getenv("PERFGATE_GUEST");
}

static enum way_number nr_ways(void)
{
	return in_guest() ? NR_WAYS : BPFTRACE;
}

static void write_queries(void)
{
	FILE *file __fclose = fopen("queries.sql", "w");

	expect(file, "to write the queries");
	for (int query = 0; query < QUERIES; query++) {
		fputs("SELECT value FROM t WHERE value IN (0", file);
		for (int i = 1; i < CONSTANTS; i++)
			fprintf(file, ",%d", ROWS + query + i);
		fputs(");\n", file);
	}
}

/* BEGIN would run before the probes are attached. */
static struct child *start_bpftrace(pid_t pid)
{
	FILE *file = fopen("peer.bt", "w");

	expect(file, "to write bpftrace's program");
	fprintf(file,
		"uprobe:./" PROBE " { @inside[tid] = 1; }\n"
		"uretprobe:./" PROBE " { delete(@inside[tid]); }\n"
		"profile:hz:9973 /pid == %d && @inside[tid]/ { @stacks[ustack] = count(); }\n"
		"interval:ms:50 /!@said/ { @said = 1; printf(\"ready\\n\"); }\n",
		pid);
	fclose(file);
	return start("bpftrace -B line -p %d peer.bt", pid);
}

static void stop_bpftrace(struct child *bpftrace)
{
	bool sampled = false;
	const char *line;

	kill(bpftrace->pid, SIGINT);
	while ((line = next_line(bpftrace)))
		sampled |= text_after(line, "@stacks[") != NULL;
	finish(bpftrace);
	expect(sampled, "stacks from bpftrace");
}

static void measure(struct child *sqlite, enum way_number way, struct figure *ms, struct figure *mb)
{
	struct child *recorder = NULL;
	uint64_t begun;

	remove_recording();
	if (way == BPFTRACE)
		recorder = start_bpftrace(sqlite->pid);
	else if (way != ALONE)
		recorder = start("%s " OFTEN " " DWARF " -p %d " UNTIL_FINISHED, ways[way].recorder,
				 sqlite->pid);
	begun = monotonic_ns();
	ask(sqlite, ".read queries.sql\n.print done");
	figure_add(ms, ms_since(begun));
	if (way == BPFTRACE) {
		stop_bpftrace(recorder);
	} else if (recorder) {
		finish(recorder);
		figure_add(mb, file_mb("perf.data"));
	}
	if (way == GATED)
		expect_windows(QUERIES);
}

static void print_times(const struct figure *ms)
{
	table("sqlite3's own time, with DWARF stacks at 10 kHz",
	      "Recorder | Keeps | Milliseconds | Slowdown");
	for (enum way_number way = 0; way < nr_ways(); way++) {
		cell("%s", ways[way].name);
		cell("%s", ways[way].keeps);
		cell_figure(&ms[way]);
		cell_ratio(&ms[way], &ms[ALONE]);
		if (way > GATED)
			goal(median(&ms[GATED]) <= median(&ms[way]), "perfgate's is less");
		else
			no_goal();
	}
}

void bench_real(void)
{
	struct child *sqlite = spawn("env LD_LIBRARY_PATH=lib sqlite3 -batch -bail :memory:");
	static struct figure ms[NR_WAYS], mb[NR_WAYS];
	double share = 0, part;

	write_queries();
	ask(sqlite, "CREATE TABLE t AS SELECT value FROM generate_series(1, %d);\n.print done",
	    ROWS);
	for (int run = 0; run < (in_guest() ? 1 : RUNS); run++) {
		for (enum way_number way = 0; way < nr_ways(); way++) {
			measure(sqlite, way, &ms[way], &mb[way]);
			if (way == PLAIN && !run)
				share = share_under(FUNCTION, NULL);
		}
	}
	finish(sqlite);

	print_times(ms);
	table("The file",
	      "Mean window, µs | perf record, MB | perfgate, MB | Ratio | In-window share | Ratio / share");
	cell("%.0f", 1000 * share * median(&ms[ALONE]) / QUERIES);
	cell_figure(&mb[PLAIN]);
	cell_figure(&mb[GATED]);
	part = cell_ratio(&mb[GATED], &mb[PLAIN]);
	cell("%.3f", share);
	cell("%.2f", part / share);
	goal(part / share <= GOAL, "%g at most", GOAL);
}
