// SPDX-License-Identifier: GPL-2.0-only
/*
 * Probes on user code are counted, and priced by a trial that is repeated during the run. The
 * cost is judged against the target's own CPU time, which other work on the machine does not
 * change. That hides one slow thread among many busy ones, and what bystanders pay; so the share
 * of the busiest CPU in each tick is judged too.
 */
#include <bpf/libbpf.h>
#include <time.h>

#include "gating/overhead.h"
#include "util/deadline.h"
#include "util/diag.h"

#define TICK_NS (100 * NS_PER_MS)
#define SECOND_NS (1000 * NS_PER_MS)
#define WARNING_PERCENT 5
/* Less than this in all is not worth a warning, whatever its share of a short run. */
#define WARNING_NS (100 * NS_PER_MS)
/* A target that is held up for less than this share of a second is nearly idle. */
#define IDLE_PERCENT 1
/* Hits that cost less than this in a second are too few to judge by. */
#define HANDFUL_NS NS_PER_MS
/* After timing the probes or reading the CPU time, wait this many times as long as that took. */
#define REST_FACTOR 200
/* Rough, for opening and closing a window: in BPF, and on the application's mapped word. */
#define WINDOW_NS 200
#define DIRECT_NS 15

enum price {
	PRICE_EMULATED,
	PRICE_STEPPED,
	PRICE_WINDOW,
	NR_PRICES
};

static const struct charge {
	enum counter counter;
	enum price price;
	bool to_target;
} charges[] = {
	{ COUNT_EMULATED_HITS, PRICE_EMULATED, true },
	{ COUNT_STEPPED_HITS, PRICE_STEPPED, true },
	{ COUNT_OPENED, PRICE_WINDOW, true },
	{ COUNT_BYSTANDER_EMULATED_HITS, PRICE_EMULATED, false },
	{ COUNT_BYSTANDER_STEPPED_HITS, PRICE_STEPPED, false },
};

static size_t cpus(void)
{
	return libbpf_num_possible_cpus();
}

static uint64_t own_cpu_ns(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return used.tv_sec * SECOND_NS + used.tv_nsec;
}

/* When to repeat the work that began at @own_cpu_before. */
static uint64_t after_a_rest(uint64_t own_cpu_before)
{
	return monotonic_ns() + (own_cpu_ns() - own_cpu_before) * REST_FACTOR;
}

static void time_probes(struct overhead *overhead)
{
	uint64_t before = own_cpu_ns();
	struct hit_costs costs = probes_time_hits(overhead->probes);

	if (!costs.unknown || !overhead->next_timing)
		overhead->costs = costs;
	overhead->next_timing = after_a_rest(before);
}

static int read_cpu_time(struct overhead *overhead)
{
	uint64_t before = own_cpu_ns();
	int error = gate_cpu_time(overhead->gate, &overhead->last.cpu);

	overhead->next_reading = error ? NEVER : after_a_rest(before);
	return error;
}

/* Add what has happened since the last tick, at the latest prices. Returns whether anything has. */
static bool catch_up(struct overhead *overhead)
{
	const uint64_t prices[NR_PRICES] = { [PRICE_EMULATED] = overhead->costs.emulated_ns,
					     [PRICE_STEPPED] = overhead->costs.stepped_ns,
					     [PRICE_WINDOW] = WINDOW_NS };
	uint64_t *spent __free = xzalloc(cpus() * sizeof(*spent));
	uint64_t *seen = overhead->counts, most = 0;

	gate_tick(overhead->gate);
	if (gate_settings(overhead->gate)->app_direct) {
		uint64_t windows = gate_windows(overhead->gate).opened;

		spent[0] = (windows - overhead->direct_windows) * DIRECT_NS;
		overhead->last.cost_ns += spent[0];
		overhead->direct_windows = windows;
	}
	for (size_t i = 0; i < ARRAY_SIZE(charges); i++) {
		uint64_t *counts __free = gate_count_each_cpu(overhead->gate, charges[i].counter);

		for (size_t cpu = 0; cpu < cpus(); cpu++, seen++) {
			uint64_t cost = (counts[cpu] - *seen) * prices[charges[i].price];

			*seen = counts[cpu];
			spent[cpu] += cost;
			most = MAX(most, spent[cpu]);
			overhead->last.cost_ns += charges[i].to_target ? cost : 0;
		}
	}
	overhead->last.busiest_ns += most;
	overhead->last.at = monotonic_ns();
	return most;
}

int overhead_begin(struct overhead *overhead, struct gate *gate, const struct probes *probes,
		   double limit)
{
	*overhead = (struct overhead){
		.gate = gate,
		.probes = probes,
		.limit = limit,
		.counts = xzalloc(ARRAY_SIZE(charges) * cpus() * sizeof(*overhead->counts)),
	};
	time_probes(overhead);
	if (read_cpu_time(overhead))
		return -1;
	catch_up(overhead);
	overhead->first = overhead->last;
	overhead->second = overhead->last;
	if (!overhead->costs.unknown)
		return 0;
	if (limit)
		return fail(
			"cannot time a probe, which --max-overhead needs\n"
			"  let perfgate run code from a memfd (vm.memfd_noexec), or leave the option out");
	diag_warn("cannot time a probe, so the overhead leaves them out");
	return 0;
}

uint64_t overhead_next_tick(const struct overhead *overhead)
{
	return overhead->counts ? overhead->last.at + TICK_NS : NEVER;
}

static struct overhead_totals since(const struct overhead *overhead,
				    const struct overhead_totals *then)
{
	const struct overhead_totals *now = &overhead->last;

	return (struct overhead_totals){
		.at = now->at - then->at,
		.cost_ns = now->cost_ns - then->cost_ns,
		.busiest_ns = now->busiest_ns - then->busiest_ns,
		.cpu = { now->cpu.ran_ns - then->cpu.ran_ns,
			 now->cpu.waited_ns - then->cpu.waited_ns },
	};
}

static double percent_of(uint64_t part, uint64_t whole)
{
	return MIN(100.0 * (double)part / (double)MAX(whole, 1), 100.0);
}

static struct overhead_shares shares_of(const struct overhead_totals *span)
{
	return (struct overhead_shares){ .of_target = percent_of(span->cost_ns, span->cpu.ran_ns),
					 .of_busiest_cpu = percent_of(span->busiest_ns, span->at) };
}

/* On a busy CPU, a task also waits longer, in proportion to the time that it needs. */
static uint64_t held_up_ns(const struct overhead_totals *span)
{
	return span->cost_ns +
	       (uint64_t)(shares_of(span).of_target / 100 * (double)span->cpu.waited_ns);
}

/* Before the second is over, only if its whole allowance is gone: a burst may yet average out. */
static bool target_is_over_limit(const struct overhead_totals *second, double limit)
{
	double least = second->at < SECOND_NS ? limit : MIN(limit, IDLE_PERCENT);

	return shares_of(second).of_target > limit && second->cost_ns >= HANDFUL_NS &&
	       percent_of(held_up_ns(second), MAX(second->at, SECOND_NS)) > least;
}

static void judge(struct overhead *overhead)
{
	/* Where there are very many tasks, the second lasts until the next reading. */
	bool has_read = !ms_until(overhead->next_reading) && !read_cpu_time(overhead);
	struct overhead_totals second = since(overhead, &overhead->second);

	if (has_read && target_is_over_limit(&second, overhead->limit))
		overhead->exceeded.of_target = shares_of(&second).of_target;
	else if (percent_of(second.busiest_ns, MAX(second.at, SECOND_NS)) > overhead->limit)
		overhead->exceeded.of_busiest_cpu = shares_of(&second).of_busiest_cpu;
	if (has_read && second.at >= SECOND_NS)
		overhead->second = overhead->last;
}

static bool has_exceeded(const struct overhead *overhead)
{
	return overhead->exceeded.of_target > 0 || overhead->exceeded.of_busiest_cpu > 0;
}

bool overhead_tick(struct overhead *overhead)
{
	if (ms_until(overhead_next_tick(overhead)))
		return false;
	if (catch_up(overhead) && !ms_until(overhead->next_timing))
		time_probes(overhead);
	if (overhead->limit && !has_exceeded(overhead))
		judge(overhead);
	return has_exceeded(overhead);
}

void overhead_stop(struct overhead *overhead)
{
	if (!overhead->counts)
		return;
	catch_up(overhead);
	read_cpu_time(overhead);
}

/* The larger of the two, in words. To be freed. */
static char *describe(struct overhead_shares shares, int digits)
{
	if (shares.of_target >= shares.of_busiest_cpu)
		return xformat("%.*f%% of the target's CPU time", digits, shares.of_target);
	return xformat("%.*f%% of one CPU", digits, shares.of_busiest_cpu);
}

static void warn_of_cost(const struct overhead *overhead, const struct overhead_totals *run)
{
	struct overhead_shares shares = shares_of(run);
	char *share __free =
		has_exceeded(overhead) ? describe(overhead->exceeded, 1) : describe(shares, 0);

	if (has_exceeded(overhead))
		diag_warn(
			"the gate ended early: its probes took about %s, and --max-overhead is %g\n"
			"  use --under, which needs no probe; gate something that happens less often; or raise the limit",
			share, overhead->limit);
	else if ((shares.of_target > WARNING_PERCENT && run->cost_ns > WARNING_NS) ||
		 (shares.of_busiest_cpu > WARNING_PERCENT && run->busiest_ns > WARNING_NS))
		diag_warn(
			"the probes took about %s\n"
			"  use --under, or --app --scope all, which need no trap; gate something that happens\n"
			"  less often, such as a caller; or bound the harm with --max-overhead",
			share);
}

struct overhead_figures overhead_end(struct overhead *overhead, uint64_t median_ns)
{
	struct overhead_totals run = since(overhead, &overhead->first);
	struct overhead_figures figures;
	uint64_t windows;

	if (!overhead->counts)
		return (struct overhead_figures){};
	windows = gate_windows(overhead->gate).opened;
	figures = (struct overhead_figures){
		.windows_per_second = (double)windows * SECOND_NS / (double)MAX(run.at, 1),
		.percent = shares_of(&run).of_target,
		.busiest_cpu_percent = shares_of(&run).of_busiest_cpu,
		.window_ns = windows ? run.cost_ns / windows : 0,
		.cost_ns = run.cost_ns,
		.cpu_ns = run.cpu.ran_ns,
		.exceeded = has_exceeded(overhead),
	};
	warn_of_cost(overhead, &run);
	/* The way out of the opening probe and the way into the closing one are inside. */
	if (median_ns && percent_of(figures.window_ns / 2, median_ns) > WARNING_PERCENT)
		diag_warn(
			"the short windows' times are distorted: the median is %.1f us, and probes add about %.1f us\n"
			"  trust only the long ones, or gate a caller",
			(double)median_ns / 1e3, (double)figures.window_ns / 2e3);
	return figures;
}

void overhead_free(struct overhead *overhead)
{
	free(overhead->counts);
	overhead->counts = NULL;
}
