// SPDX-License-Identifier: GPL-2.0-only
/* Against the option table of the installed perf. */
#include "perf/perf_args.h"
#include "tap.h"

/* What perf is given after "perf record --no-bpf-event", or NULL for a refusal. */
static void check(const char *typed, const char *wanted)
{
	struct perf_args args __cleanup(perf_args_free) = {};
	struct strings words __cleanup(strings_free) = {}, argv __cleanup(strings_free) = {};
	char *copy __free = xstrdup(typed), *rest = copy, *word, line[512] = "";
	struct target target = {};

	if (!CHECK(!perf_args_init(&args)))
		return;
	while ((word = strsep(&rest, "|")))
		strings_add(&words, word);
	for (size_t i = 0; i < words.count;) {
		int taken =
			perf_args_take(&args, words.items + i, &(struct suggestion){ .typed = "" });

		if (taken < 0) {
			CHECK_TEXT(NULL, wanted);
			return;
		}
		i += taken;
	}
	perf_args_target(&args, &target);
	perf_args_build(&args, &target, args.output, &argv);
	for (size_t i = 3; i < argv.count; i++)
		snprintf(line + strlen(line), sizeof(line) - strlen(line), "%s%s", i > 3 ? " " : "",
			 argv.items[i]);
	CHECK_TEXT(line, wanted);
	target_free(&target);
}

static void every_spelling_of_a_value(void)
{
	const char *wanted = "--event=faults -g --count=1 --output=x y";

	check("-e|faults|-g|-c|1|-o|x y", wanted);
	check("-efaults|-gc1|-ox y", wanted);
	check("--event|faults|-gc|1|--output=x y", wanted);
	check("--event=faults|-g|--count=1|--outp|x y", wanted);
}

static void optional_values_and_negations(void)
{
	check("-efaults|-F9|-z|-z3|--aio=2",
	      "--event=faults --freq=9 --compression-level --compression-level=3 --aio=2 --output=perf.data");
	check("-efaults|-F9|--bpf-event|--no-period|--no-inherit",
	      "--event=faults --freq=9 --bpf-event --no-period --no-inherit --output=perf.data");
}

static void a_prime_rate_only_where_perf_would_use_a_rate(void)
{
	check("-e|cpu-clock:u", "--freq=3989 --event=cpu-clock:u --output=perf.data");
	check("-e|sched:sched_switch", "--event=sched:sched_switch --output=perf.data");
	check("-e|mem:0x1000:w", "--event=mem:0x1000:w --output=perf.data");
}

static void ids_as_pidof_and_pgrep_print_them(void)
{
	check("-efaults|-c1|-p|3 4\n5,3|-p6",
	      "--event=faults --count=1 --pid=3,4,5,6 --output=perf.data");
	check("-p|", NULL);
	check("-p|redis", NULL);
	check("-t|0", NULL);
}

static void control_and_delay_stay_with_perfgate(void)
{
	const char *wanted = "--event=faults --count=1 --output=perf.data";

	check("-efaults|-c1|-D|-1|--control|fifo:a,b", wanted);
	check("-efaults|-c1|--delay=5|--contr=fd:3", wanted);
}

static void refusals(void)
{
	check("--no-such-thing", NULL);
	check("--all", NULL);
	check("--quiet=1", NULL);
	check("-o", NULL);
	check("-D|-2", NULL);
	check("-D|10-20", NULL);
	check("-gu|root", NULL);
}

int main(void)
{
	RUN(every_spelling_of_a_value);
	RUN(optional_values_and_negations);
	RUN(a_prime_rate_only_where_perf_would_use_a_rate);
	RUN(ids_as_pidof_and_pgrep_print_them);
	RUN(control_and_delay_stay_with_perfgate);
	RUN(refusals);
	return tap_done();
}
