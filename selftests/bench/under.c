// SPDX-License-Identifier: GPL-2.0-only
/* What --under costs: a busy server, a whole recording, start-up, and the walk itself. */
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "icount.h"
#include "rows.h"
#include "util/text.h"

#define RUNS 7
#define GETS 3000000
/* Probes make each GET so dear that fewer do. */
#define PROBED_GETS 100000
#define COMPUTE_CALLS 20000
#define LARGE_PROGRAM "clang --version"
#define LARGE_FUNCTION "llvm::errs"
#define FAULTS 50
#define EXTRA_FRAMES 100
/* The frames above the timed ones: the verb, main(), two of libc's and _start. */
#define BASE_FRAMES 6
/* As deep as redis's stacks. */
#define TYPICAL_FRAMES 9

/* Of all the commands that have finished, with their descendants. */
static double children_cpu_ms(void)
{
	struct rusage usage;

	getrusage(RUSAGE_CHILDREN, &usage);
	return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
	       (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
}

static void compare_on_redis(void)
{
	struct figure alone = {}, plain = {}, under = {}, probed = {};
	struct child *server = start_redis();

	for (int run = 0; run < RUNS; run++) {
		figure_add(&alone, time_gets(NULL, server->pid, GETS));
		figure_add(&plain, time_gets(PERF " " DWARF, server->pid, GETS));
		figure_add(&under, time_gets(PERFGATE " --under call " DWARF, server->pid, GETS));
		expect(account("samples", "kept"), "samples under call()");
		figure_add(&probed,
			   time_gets(PERFGATE " --in call " DWARF, server->pid, PROBED_GETS));
	}
	stop_redis(server);
	table("redis: CPU nanoseconds for each pipelined GET, with DWARF stacks",
	      "Recorder | Nanoseconds | perf record's | Ratio");
	cell("None");
	cell_figure(&alone);
	cell_figure(&plain);
	cell_ratio(&alone, &plain);
	no_goal();
	cell("`--under call`");
	cell_figure(&under);
	cell_figure(&plain);
	goal(cell_ratio(&under, &plain) <= 1.05, "1.05 at most");
	cell("`--in call`");
	cell_figure(&probed);
	cell_figure(&plain);
	cell_ratio(&probed, &plain);
	no_goal();
}

static void measure_whole(const char *recorder, struct figure *ms, struct figure *mb)
{
	double before = children_cpu_ms();
	struct child *recording = start("%s " DWARF " -- ./workload", recorder);

	ask(recording, "compute %d", COMPUTE_CALLS);
	finish(recording);
	figure_add(ms, children_cpu_ms() - before);
	figure_add(mb, file_mb("perf.data"));
	remove_recording();
}

static void compare_whole_recordings(void)
{
	struct figure plain = {}, under = {}, plain_mb = {}, under_mb = {};

	for (int run = 0; run < RUNS; run++) {
		measure_whole(PERF, &plain, &plain_mb);
		measure_whole(PERFGATE " --under seldom", &under, &under_mb);
		expect(account("samples", "kept"), "samples under seldom()");
	}
	table("A function with 5% of the time, with DWARF stacks",
	      "Measure | `--under` | perf record | Ratio");
	cell("CPU of target and recorder, ms");
	cell_figure(&under);
	cell_figure(&plain);
	goal(cell_ratio(&under, &plain) < 1, "under 1");
	cell("File, MB");
	cell_figure(&under_mb);
	cell_figure(&plain_mb);
	cell_ratio(&under_mb, &plain_mb);
	no_goal();
}

static bool has_execed_child(pid_t parent)
{
	struct ints pids __cleanup(ints_free) = {};

	process_list_all(&pids);
	for (size_t i = 0; i < pids.count; i++) {
		char *of __free = process_status(pids.items[i], "PPid");
		char *name __free = process_status(pids.items[i], "Name");

		if (of && name && strtol(of, NULL, 10) == parent && !strcmp(name, "clang"))
			return true;
	}
	return false;
}

/* What the kernel charges for the maps and programs that @pid has open. */
static double maps_mb(pid_t pid)
{
	struct ints fds __cleanup(ints_free) = {};
	double bytes = 0;

	process_list(pid, "fdinfo", &fds);
	for (size_t i = 0; i < fds.count; i++) {
		char *path __free = xformat("/proc/%d/fdinfo/%d", pid, fds.items[i]), line[256];
		FILE *info __fclose = fopen(path, "re");

		while (info && fgets(line, sizeof(line), info))
			bytes += strtod(text_after(line, "memlock:") ?: "0", NULL);
	}
	return bytes / MB;
}

static void compare_start_up(void)
{
	struct figure plain = {}, under = {}, mb = {};
	double added;

	for (int run = 0; run < RUNS; run++) {
		uint64_t begun = monotonic_ns();
		struct child *perfgate;

		finish(spawn(PERF " -- " LARGE_PROGRAM));
		figure_add(&plain, ms_since(begun));
		remove_recording();
		begun = monotonic_ns();
		finish(spawn(PERFGATE " --under " LARGE_FUNCTION " -- " LARGE_PROGRAM));
		figure_add(&under, ms_since(begun));
		remove_recording();
		/* Apart, as looking takes time. This command waits for its input to end. */
		perfgate = spawn(PERFGATE " --under " LARGE_FUNCTION
					  " -- clang -v -xc -fsyntax-only -");
		/* The command is a copy of perfgate until its exec. */
		while (!has_execed_child(perfgate->pid) && !process_has_ended(perfgate->pid))
			usleep(1000);
		figure_add(&mb, peak_mb() + maps_mb(perfgate->pid));
		finish(perfgate);
		remove_recording();
	}
	added = median(&under) - median(&plain);
	table("Recording `" LARGE_PROGRAM "`", "Measure | `--under` | perf record | Added");
	cell("Milliseconds");
	cell_figure(&under);
	cell_figure(&plain);
	cell("%.0f", added);
	goal(added <= 300, "300 at most");
	cell("perfgate's peak memory and its BPF maps, MB");
	cell_figure(&mb);
	cell("%s", "");
	cell("%.0f", median(&mb));
	goal(median(&mb) <= 100, "100 at most");
}

void bench_under(void)
{
	compare_on_redis();
	compare_whole_recordings();
	compare_start_up();
}

/* Instructions for each fault, at three depths. Every sample is dropped. */
static void count_instructions(const char *options, double instructions[3])
{
	const int depths[] = { TYPICAL_FRAMES - BASE_FRAMES, 1, 1 + EXTRA_FRAMES };
	struct child *workload = start(
		"./perfgate record --summary summary.json --engine bpf %s -B -N -e page-faults -c 1 -- ./workload",
		options);

	for (size_t i = 0; i < ARRAY_SIZE(depths); i++) {
		struct figure rounds = {};

		figure_read(&rounds, ask(workload, "faults %d %d", FAULTS, depths[i]));
		instructions[i] = median(&rounds);
	}
	finish(workload);
	expect(!account("samples", "kept"), "every sample to be dropped");
}

void bench_walk(void)
{
	double shut[3], walked[3], typical, further;
	struct utsname system;

	expect(clock_counts_instructions() && !uname(&system), "a guest under --icount");
	count_instructions("--off", shut);
	count_instructions("--under seldom", walked);
	expect(!account("samples", "undecided"), "every walk to reach its end");
	typical = (walked[0] - shut[0]) / TYPICAL_FRAMES;
	further = (walked[2] - walked[1] - (shut[2] - shut[1])) / EXTRA_FRAMES;
	table("Instructions a frame, beyond a shut gate's, emulated",
	      "Kernel | Frame | Instructions");
	cell("%s", system.release);
	cell("Mean of %d in two files, with the lookup of their mappings", TYPICAL_FRAMES);
	cell("%.0f", typical);
	goal(typical <= 350, "350 at most");
	cell("%s", system.release);
	cell("Each further one");
	cell("%.0f", further);
	goal(further <= 350, "350 at most");
}
