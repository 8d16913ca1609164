// SPDX-License-Identifier: GPL-2.0-only
/* Share the time between the scenarios, and say how much each of them did. */
#include "stress.h"

#include <signal.h>

#define USAGE "usage: stress SECONDS SEED COMPAT-PROGRAM patch|MODULE [SCENARIO...]"
#define ROUND_SECONDS 600

#define BIT(n) (1U << (n))
#define BASIC (BIT(ROUNDS) | BIT(BINDS) | BIT(STEPS) | BIT(DROPPED))
#define RACE (BASIC | BIT(KEPT) | BIT(BALANCED))

static struct scenario {
	const char *name;
	void (*round)(void);
	/* The counters that may not stay at zero. */
	unsigned int needs;
	bool chosen;
	double seconds;
	long *tally;
} scenarios[] = {
	{ .name = "task", .round = round_task, .needs = RACE | BIT(LOST) },
	{ .name = "interrupt", .round = round_interrupt, .needs = RACE },
	{ .name = "clock", .round = round_clock, .needs = BASIC | BIT(KEPT) },
	{ .name = "nmi", .round = round_nmi, .needs = RACE },
	{ .name = "storm", .round = round_storm, .needs = RACE },
	{ .name = "hotplug", .round = round_hotplug, .needs = RACE },
	{ .name = "throttle", .round = round_throttle, .needs = BASIC },
	{ .name = "orders", .round = round_orders, .needs = BASIC },
	{ .name = "sharing", .round = round_sharing, .needs = BASIC },
	{ .name = "fail-nth", .round = round_fail_nth, .needs = BASIC },
	{ .name = "failslab", .round = round_failslab, .needs = BASIC },
	{ .name = "random", .round = round_random, .needs = BASIC },
	{ .name = "compat", .round = round_compat, .needs = BASIC },
	{ .name = "reload", .round = round_reload, .needs = BASIC },
};

static const char *const counter_names[NR_COUNTERS] = {
	"rounds", "binds", "steps", "balanced", "kept", "dropped", "lost",
};

static struct scenario *const end = scenarios + ARRAY_SIZE(scenarios);

long *tally;
const char *compat_path;

static bool in_guest(void)
{
	int fd = must(open("/proc/cmdline", O_RDONLY));
	char line[4096] = "";

	must(read(fd, line, sizeof(line) - 1));
	close(fd);
	return strstr(line, " PERFGATE_GUEST=1");
}

static long parse_count(const char *text)
{
	char *rest;
	long value = strtol(text, &rest, 10);

	check(*text && !*rest && value >= 0, "'%s' is not a whole number; " USAGE, text);
	return value;
}

static void choose(char **names)
{
	struct scenario *s;

	for (s = scenarios; s < end; s++) {
		s->chosen = !*names && (module_path || s->round != round_reload);
		s->tally =
			(long *)must(mmap(NULL, NR_COUNTERS * sizeof(long), PROT_READ | PROT_WRITE,
					  MAP_SHARED | MAP_ANONYMOUS, -1, 0));
	}
	for (; *names; names++) {
		for (s = scenarios; s < end && strcmp(s->name, *names); s++)
			;
		check(s < end, "no scenario is called '%s'", *names);
		check(module_path || s->round != round_reload, "only the module can be reloaded");
		s->chosen = true;
	}
}

static struct scenario *least_run(void)
{
	struct scenario *least = NULL;

	for (struct scenario *s = scenarios; s < end; s++)
		if (s->chosen && (!least || s->seconds < least->seconds))
			least = s;
	return least;
}

/* The module's hook comes and goes with the only gate. That is slow, so mostly keep one. */
static void keep_hook(void)
{
	struct perf_event_attr attr = sampling_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	struct perf_event_sample_gate arg = shut_maps();

	check(try_bind(must(sys_perf_event_open(&attr, 0, -1, -1)), &arg) >= 0, "cannot bind");
}

static void run_round(struct scenario *s, long seed)
{
	long round = s->tally[ROUNDS];
	double start = now();
	pid_t pid = must(fork());
	int status;

	if (!pid) {
		/* A round's choices do not depend on how the time was shared. */
		srandom((seed * ARRAY_SIZE(scenarios) + (s - scenarios)) * 1000003 + round);
		alarm(ROUND_SECONDS);
		tally = s->tally;
		engine_open();
		if (module_path && s->round != round_reload && round % 4 != 1)
			keep_hook();
		s->round();
		_exit(0);
	}
	status = reap(pid);
	check(!status, "round %ld of %s, seed %ld: %s", round, s->name, seed,
	      WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "failed");
	check_no_warning();
	s->tally[ROUNDS]++;
	s->seconds += now() - start;
	if (!round)
		fprintf(stderr, "%s: the first round took %.1f s\n", s->name, s->seconds);
}

static void report(void)
{
	printf("%-10s %7s", "scenario", "seconds");
	for (int i = 0; i < NR_COUNTERS; i++)
		printf(" %8s", counter_names[i]);
	for (struct scenario *s = scenarios; s < end; s++) {
		if (!s->chosen)
			continue;
		printf("\n%-10s %7.0f", s->name, s->seconds);
		for (int i = 0; i < NR_COUNTERS; i++)
			printf(" %8ld", s->tally[i]);
	}
	printf("\n");
	fflush(stdout);
}

static void check_all_ran(void)
{
	for (struct scenario *s = scenarios; s < end; s++)
		for (int i = 0; i < NR_COUNTERS; i++)
			check(!s->chosen || !(s->needs & BIT(i)) || s->tally[i],
			      "%s has 0 under '%s'", s->name, counter_names[i]);
}

int main(int argc, char **argv)
{
	long seconds, seed;
	double deadline;

	if (argc == 2 && !strcmp(argv[1], EXEC_ARGUMENT))
		return 0;

	check(in_guest(), "this runs only in a guest of selftests/vm/run; use 'make stress'");
	check(argc >= 5, USAGE);
	seconds = parse_count(argv[1]);
	seed = parse_count(argv[2]);
	compat_path = argv[3];
	module_path = strcmp(argv[4], "patch") ? argv[4] : NULL;
	choose(argv + 5);

	system_prepare();
	if (module_path)
		module_load();
	deadline = now() + seconds;
	while (now() < deadline || !least_run()->tally[ROUNDS])
		run_round(least_run(), seed);
	report();

	if (module_path)
		check(!module_unload(), "the module stays in use with no gate left");
	check_no_leak();
	check_no_warning();
	check_all_ran();
	printf("passed: %d CPUs, seed %ld, no warning, no leak\n", nr_cpus, seed);
	return 0;
}
