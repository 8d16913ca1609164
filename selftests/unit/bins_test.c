// SPDX-License-Identifier: GPL-2.0-only
#include "tap.h"
#include "viewer/bins.h"

static void add(struct profile *profile, uint64_t time_ns, uint64_t weight, int event, int node)
{
	struct profile_sample sample = { time_ns, weight, event, node };

	list_add(&profile->samples, sample);
}

static uint64_t weight(const struct bins *bins, int event, size_t first, size_t last)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < bins->cells.count; i++) {
		const struct profile_cell *cell = bins->cells.items[i].bytes;

		if (cell->event == event && (size_t)cell->group >= first &&
		    (size_t)cell->group <= last)
			sum += bins->cells.items[i].value;
	}
	return sum;
}

static void no_sample_or_one_makes_one_bin(void)
{
	struct profile profile __cleanup(profile_free) = {};

	for (uint64_t samples = 0; samples < 2; samples++) {
		struct bins bins __cleanup(bins_free) = {};

		bins_make(&bins, &profile);
		CHECK(bins.count == 1 && !bins.span_ns && weight(&bins, 0, 0, 0) == 7 * samples);
		add(&profile, 1000, 7, 0, 0);
	}
}

static void a_bin_holds_its_start_and_not_its_end(void)
{
	struct profile profile __cleanup(profile_free) = {};
	struct bins bins __cleanup(bins_free) = {};

	add(&profile, 5007, 8, 0, 0);
	add(&profile, 1007, 1, 0, 0);
	add(&profile, 1106, 2, 0, 0);
	add(&profile, 1107, 4, 0, 0);
	bins_make(&bins, &profile);
	CHECK(bins.start_ns == 1007 && bins.width_ns == 100 && bins.count == 41);
	CHECK(weight(&bins, 0, 0, 0) == 1 + 2);
	CHECK(weight(&bins, 0, 1, 1) == 4);
	CHECK(weight(&bins, 0, 40, 40) == 8);
}

static void a_wait_is_shared_among_its_bins(void)
{
	struct profile profile __cleanup(profile_free) = {};
	struct bins bins __cleanup(bins_free) = {};

	add(&profile, 0, 1, 0, 0);
	add(&profile, 130, 3900, EVENT_BLOCKED, 0);
	bins_make(&bins, &profile);
	CHECK(bins.width_ns == 100 && bins.count == 41);
	CHECK(weight(&bins, EVENT_BLOCKED, 0, 1) == 70);
	CHECK(weight(&bins, EVENT_BLOCKED, 2, 39) == 3800);
	CHECK(weight(&bins, EVENT_BLOCKED, 40, 40) == 30);
}

/* Every stack turns up all through the recording. */
static void check_many(int stacks, size_t wanted_bins)
{
	struct profile profile __cleanup(profile_free) = {};
	struct bins bins __cleanup(bins_free) = {};

	for (int i = 0; i < 250000; i++)
		add(&profile, 2 * (uint64_t)i, 1, 0, i % stacks);
	bins_make(&bins, &profile);
	CHECK(bins.count == wanted_bins);
	CHECK(weight(&bins, 0, 0, bins.count - 1) == 250000);
}

static void many_stacks_get_fewer_bins(void)
{
	check_many(10, BINS_MAX);
	check_many(1000, 100);
	check_many(250000, BINS_FEW);
}

int main(void)
{
	RUN(no_sample_or_one_makes_one_bin);
	RUN(a_bin_holds_its_start_and_not_its_end);
	RUN(a_wait_is_shared_among_its_bins);
	RUN(many_stacks_get_fewer_bins);
	return tap_done();
}
