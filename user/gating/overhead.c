// SPDX-License-Identifier: GPL-2.0-only
/*
 * Probes on user code are counted, and priced by the trial at start-up. Threads that run side
 * by side do not slow each other, so the run's share is that of the busiest CPU in each tick.
 */
#include <bpf/libbpf.h>

#include "gating/overhead.h"
#include "util/deadline.h"
#include "util/diag.h"

#define TICK_NS (100 * NS_PER_MS)
#define SECOND_NS (1000 * NS_PER_MS)
#define WARNING_PERCENT 5
/* Less than this in all is not worth a warning, whatever its share of a short run. */
#define WARNING_NS (100 * NS_PER_MS)
/* Rough, for opening and closing a window: in BPF, and on the application's mapped word. */
#define WINDOW_NS 200
#define DIRECT_NS 15

static int cpus(void)
{
	return libbpf_num_possible_cpus();
}

/* Returns the estimate for each CPU so far, to be freed. */
static uint64_t *estimate(const struct overhead *overhead)
{
	const uint64_t prices[][2] = {
		{ COUNT_EMULATED_HITS, overhead->costs.emulated_ns },
		{ COUNT_STEPPED_HITS, overhead->costs.stepped_ns },
		{ COUNT_OPENED, WINDOW_NS },
	};
	uint64_t *spent = xzalloc(cpus() * sizeof(*spent));

	for (size_t i = 0; i < ARRAY_SIZE(prices); i++) {
		uint64_t *counts __free = gate_count_each_cpu(overhead->gate, prices[i][0]);

		for (int cpu = 0; cpu < cpus(); cpu++)
			spent[cpu] += counts[cpu] * prices[i][1];
	}
	if (gate_settings(overhead->gate)->app_direct)
		spent[0] += gate_windows(overhead->gate).opened * DIRECT_NS;
	return spent;
}

int overhead_begin(struct overhead *overhead, struct gate *gate, struct hit_costs costs,
		   double limit)
{
	uint64_t now = monotonic_ns();

	*overhead = (struct overhead){ .gate = gate,
				       .costs = costs,
				       .limit = limit,
				       .began = now,
				       .ticked = now,
				       .second_began = now };
	overhead->spent = estimate(overhead);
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
	return overhead->spent ? overhead->ticked + TICK_NS : NEVER;
}

static void catch_up(struct overhead *overhead)
{
	uint64_t *before __free = overhead->spent, most = 0;

	gate_tick(overhead->gate);
	overhead->spent = estimate(overhead);
	overhead->ticked = monotonic_ns();
	for (int cpu = 0; cpu < cpus(); cpu++) {
		most = MAX(most, overhead->spent[cpu] - before[cpu]);
		overhead->total_ns += overhead->spent[cpu] - before[cpu];
	}
	overhead->busiest_ns += most;
}

static double percent_of(uint64_t part, uint64_t whole)
{
	return MIN(100.0 * (double)part / (double)MAX(whole, 1), 100.0);
}

bool overhead_tick(struct overhead *overhead)
{
	uint64_t spent, elapsed;

	if (ms_until(overhead_next_tick(overhead)))
		return false;
	catch_up(overhead);
	spent = overhead->busiest_ns - overhead->busiest_before;
	elapsed = overhead->ticked - overhead->second_began;
	/* As soon as the second's allowance is gone. */
	if (overhead->limit && percent_of(spent, MAX(elapsed, SECOND_NS)) > overhead->limit)
		overhead->exceeded = percent_of(spent, elapsed);
	if (elapsed >= SECOND_NS) {
		overhead->second_began = overhead->ticked;
		overhead->busiest_before = overhead->busiest_ns;
	}
	return overhead->exceeded > 0;
}

void overhead_stop(struct overhead *overhead)
{
	if (overhead->spent)
		catch_up(overhead);
}

struct overhead_figures overhead_end(struct overhead *overhead, uint64_t median_ns)
{
	struct overhead_figures figures = { .exceeded = overhead->exceeded > 0 };
	uint64_t windows;

	if (!overhead->spent)
		return figures;
	windows = gate_windows(overhead->gate).opened;
	figures.windows_per_second =
		(double)windows * SECOND_NS / (double)(overhead->ticked - overhead->began);
	figures.window_ns = windows ? overhead->total_ns / windows : 0;
	figures.percent = percent_of(overhead->busiest_ns, overhead->ticked - overhead->began);
	if (figures.exceeded)
		diag_warn(
			"the gate ended early: its probes took about %.1f%% of the time, and --max-overhead is %g\n"
			"  use --under, which needs no probe; gate something that happens less often; or raise the limit",
			overhead->exceeded, overhead->limit);
	else if (figures.percent > WARNING_PERCENT && overhead->busiest_ns > WARNING_NS)
		diag_warn(
			"the probes took about %.0f%% of the run\n"
			"  use --under, or --app --scope all, which need no trap; gate something that happens\n"
			"  less often, such as a caller; or bound the harm with --max-overhead",
			figures.percent);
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
	free(overhead->spent);
	overhead->spent = NULL;
}
