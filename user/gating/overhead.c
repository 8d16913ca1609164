// SPDX-License-Identifier: GPL-2.0-only
/*
 * Hits, context switches and new tasks are counted, and priced by trials on perfgate itself. The
 * cost is judged against the target's own CPU time, which other work on the machine does not
 * change. That hides one slow thread among many busy ones, and what bystanders pay; so the share
 * of the busiest CPU in each tick is judged too.
 */
#include <bpf/libbpf.h>
#include <math.h>
#include <string.h>

#include "gating/overhead.h"
#include "probe/inherited_cost.h"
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
/* After a trial or reading the CPU time, wait this many times as long as that took. */
#define REST_FACTOR 200
/* Rough, for opening and closing a window: in BPF, and on the application's mapped word. */
#define WINDOW_NS 200
#define DIRECT_NS 15
#define WITHOUT_TIMING "leave out --slower-than, and --under needs no probe"

static const struct charge {
	enum counter counter;
	enum price price;
	bool to_target;
} charges[] = {
	{ COUNT_EMULATED_HITS, PRICE_EMULATED, true },
	{ COUNT_STEPPED_HITS, PRICE_STEPPED, true },
	{ COUNT_RETURN_HITS, PRICE_RETURN, true },
	{ COUNT_OPENED, PRICE_WINDOW, true },
	{ COUNT_SEARCHED, PRICE_SEARCH, true },
	{ COUNT_SLOWED_SWITCHES, PRICE_SWITCH, true },
	{ COUNT_BIRTHS, PRICE_BIRTH, true },
	{ COUNT_BYSTANDER_EMULATED_HITS, PRICE_EMULATED, false },
	{ COUNT_BYSTANDER_STEPPED_HITS, PRICE_STEPPED, false },
	{ COUNT_BYSTANDER_RETURN_HITS, PRICE_RETURN, false },
};

static size_t cpus(void)
{
	return libbpf_num_possible_cpus();
}

/* When to repeat the work that began at @own_cpu_before. */
static uint64_t after_a_rest(uint64_t own_cpu_before)
{
	return monotonic_ns() + (thread_cpu_ns() - own_cpu_before) * REST_FACTOR;
}

/* A trial is made only when its price is needed, so that a target without that cost is spared it. */
static double price_of(struct overhead *overhead, enum price price)
{
	uint64_t *next = &overhead->next_timing[price], before;
	double *ns = &overhead->prices[price];

	if (ms_until(*next))
		return *ns;
	before = thread_cpu_ns();
	if (price == PRICE_SEARCH)
		*ns = (double)probes_time_search(overhead->probes) / WHOLE_SEARCH;
	else if (price == PRICE_SWITCH)
		*ns = fmax(*ns, (double)inherited_cost_of_switch(overhead->binding));
	else if (price == PRICE_BIRTH)
		*ns = (double)probes_time_birth(overhead->probes);
	/*
	 * A switch's trial is the longest, and its price does not change. But other tasks on its CPU
	 * can make it read too low, so it is repeated whenever the recording's age has doubled.
	 */
	*next = price == PRICE_SWITCH ? 2 * monotonic_ns() - overhead->first.at
				      : after_a_rest(before);
	return *ns;
}

static int read_cpu_time(struct overhead *overhead)
{
	uint64_t before = thread_cpu_ns();
	int error = gate_cpu_time(overhead->gate, &overhead->last.cpu);

	overhead->next_reading = error ? NEVER : after_a_rest(before);
	return error;
}

/* Add the cost of what has happened since the last tick. */
static void catch_up(struct overhead *overhead)
{
	uint64_t *spent __free = xzalloc(cpus() * sizeof(*spent));
	uint64_t *seen = overhead->counts, most = 0;

	gate_tick(overhead->gate);
	if (gate_settings(overhead->gate)->app_direct) {
		uint64_t windows = gate_windows(overhead->gate).opened;

		spent[0] = (windows - overhead->direct_windows) * DIRECT_NS;
		overhead->cost_ns[PRICE_WINDOW] += spent[0];
		overhead->direct_windows = windows;
	}
	for (const struct charge *charge = charges; charge < charges + ARRAY_SIZE(charges);
	     charge++) {
		uint64_t *counts __free = gate_count_each_cpu(overhead->gate, charge->counter);

		for (size_t cpu = 0; cpu < cpus(); cpu++, seen++) {
			uint64_t added = counts[cpu] - *seen;
			uint64_t cost = added ? (uint64_t)((double)added *
							   price_of(overhead, charge->price))
					      : 0;

			*seen = counts[cpu];
			spent[cpu] += cost;
			most = MAX(most, spent[cpu]);
			overhead->cost_ns[charge->price] += charge->to_target ? cost : 0;
		}
	}
	overhead->last.cost_ns = 0;
	for (int price = 0; price < NR_PRICES; price++)
		overhead->last.cost_ns += overhead->cost_ns[price];
	overhead->last.busiest_ns += most;
	overhead->last.at = monotonic_ns();
}

int overhead_begin(struct overhead *overhead, struct gate *gate, const struct binding *binding,
		   const struct probes *probes, double limit)
{
	struct hit_costs costs = probes_hit_costs(probes);

	*overhead = (struct overhead){
		.gate = gate,
		.probes = probes,
		.binding = binding,
		.limit = limit,
		.counts = xzalloc(ARRAY_SIZE(charges) * cpus() * sizeof(*overhead->counts)),
	};
	if (probes_count_switches(probes, gate) || read_cpu_time(overhead))
		return -1;
	/* What has been counted until now is free. */
	for (int price = 0; price < NR_PRICES; price++)
		overhead->next_timing[price] = NEVER;
	catch_up(overhead);
	memset(overhead->next_timing, 0, sizeof(overhead->next_timing));
	overhead->prices[PRICE_EMULATED] = (double)costs.emulated_ns;
	overhead->prices[PRICE_STEPPED] = (double)costs.stepped_ns;
	overhead->prices[PRICE_RETURN] = (double)costs.return_ns;
	overhead->prices[PRICE_WINDOW] = WINDOW_NS;
	overhead->prices[PRICE_BIRTH] = (double)probes_time_birth(probes);
	overhead->first = overhead->last;
	overhead->second = overhead->last;
	if (!costs.unknown)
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
	catch_up(overhead);
	if (overhead->limit && !has_exceeded(overhead))
		judge(overhead);
	return has_exceeded(overhead);
}

void overhead_stop(struct overhead *overhead)
{
	if (!overhead->counts)
		return;
	/* The tasks may have gone by now, so the last price of a search is the better one. */
	if (overhead->next_timing[PRICE_SEARCH])
		overhead->next_timing[PRICE_SEARCH] = NEVER;
	/* So may the probes, and this trial would put them back. */
	overhead->next_timing[PRICE_BIRTH] = NEVER;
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

/* A further line for the warning, or nothing. */
static const char *blame_tasks(const struct overhead *overhead)
{
	const uint64_t *ns = overhead->cost_ns;

	if (ns[PRICE_SEARCH] + ns[PRICE_SWITCH] + ns[PRICE_BIRTH] <= overhead->last.cost_ns / 2)
		return "";
	return "\n  most of it comes of probing each of the target's tasks, which --sampling per-cpu avoids";
}

static void warn_of_cost(const struct overhead *overhead, const struct overhead_totals *run)
{
	bool times_calls = gate_settings(overhead->gate)->times_calls;
	struct overhead_shares shares = shares_of(run);
	char *share __free =
		has_exceeded(overhead) ? describe(overhead->exceeded, 1) : describe(shares, 0);

	if (has_exceeded(overhead))
		diag_warn(
			"the gate ended early: its probes took about %s, and --max-overhead is %g%s\n"
			"  %s; gate something that happens less often; or raise the limit",
			share, overhead->limit, blame_tasks(overhead),
			times_calls ? WITHOUT_TIMING : "use --under, which needs no probe");
	else if ((shares.of_target > WARNING_PERCENT && run->cost_ns > WARNING_NS) ||
		 (shares.of_busiest_cpu > WARNING_PERCENT && run->busiest_ns > WARNING_NS))
		diag_warn("the probes took about %s%s\n"
			  "  %s; gate something that happens\n"
			  "  less often, such as a caller; or bound the harm with --max-overhead",
			  share, blame_tasks(overhead),
			  times_calls ? WITHOUT_TIMING
				      : "use --under, or --app --scope all, which need no trap");
}

struct overhead_figures overhead_end(struct overhead *overhead, uint64_t median_ns)
{
	struct overhead_totals run = since(overhead, &overhead->first);
	const uint64_t *ns = overhead->cost_ns;
	struct overhead_figures figures;
	uint64_t windows;

	if (!overhead->counts)
		return (struct overhead_figures){};
	/* Each call that --under times pays, whether or not it gets a window. */
	windows = gate_settings(overhead->gate)->times_calls ? gate_probe_hits(overhead->gate)
							     : gate_windows(overhead->gate).opened;
	figures = (struct overhead_figures){
		.windows_per_second = (double)windows * SECOND_NS / (double)MAX(run.at, 1),
		.percent = shares_of(&run).of_target,
		.busiest_cpu_percent = shares_of(&run).of_busiest_cpu,
		.window_ns =
			windows ? (run.cost_ns - ns[PRICE_SWITCH] - ns[PRICE_BIRTH]) / windows : 0,
		.cost_ns = run.cost_ns,
		.cpu_ns = run.cpu.ran_ns,
		.slowed_switches = gate_count(overhead->gate, COUNT_SLOWED_SWITCHES),
		.exceeded = has_exceeded(overhead),
	};
	warn_of_cost(overhead, &run);
	/* The way out of the opening probe and the way into the closing one are inside. */
	if (median_ns && !gate_settings(overhead->gate)->times_calls &&
	    percent_of(figures.window_ns / 2, median_ns) > WARNING_PERCENT)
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
