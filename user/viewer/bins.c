// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "viewer/bins.h"

/* With fewer, the bars show where the samples happened to fall, and not how busy the program was. */
#define SAMPLES_PER_BIN 8

static void measure(struct bins *bins, const struct profile *profile)
{
	uint64_t first = UINT64_MAX, last = 0;

	for (size_t i = 0; i < profile->samples.count; i++) {
		const struct profile_sample *sample = &profile->samples.items[i];
		uint64_t end = sample->time_ns;

		if (sample->event == EVENT_BLOCKED)
			end += sample->weight;
		first = MIN(first, sample->time_ns);
		last = MAX(last, end);
	}
	bins->start_ns = MIN(first, last);
	bins->span_ns = last - bins->start_ns;
}

static void add_to_cell(struct bins *bins, const struct profile_sample *sample, uint64_t bin,
			uint64_t weight)
{
	struct profile_cell cell = { (int32_t)bin, sample->event, sample->node };

	*keys_value(&bins->cells, &cell, sizeof(cell)) += weight;
}

static void add_sample(struct bins *bins, const struct profile_sample *sample)
{
	uint64_t at = sample->time_ns - bins->start_ns, left = sample->weight;
	uint64_t bin = at / bins->width_ns, room = bins->width_ns - at % bins->width_ns;
	struct bin_event key = { (int32_t)bin, sample->event };

	++*keys_value(&bins->samples, &key, sizeof(key));
	/* A wait is shared among the bins that it lasts through. */
	while (sample->event == EVENT_BLOCKED && left > room) {
		add_to_cell(bins, sample, bin++, room);
		left -= room;
		room = bins->width_ns;
	}
	add_to_cell(bins, sample, bin, left);
}

/* Returns false, and leaves the tables empty, if the bins must be wider. */
static bool try_width(struct bins *bins, const struct profile *profile, uint64_t width_ns)
{
	size_t wanted = MAX(profile->samples.count / SAMPLES_PER_BIN, BINS_FEW);

	if (bins->span_ns / width_ns >= MIN(wanted, BINS_MAX))
		return false;
	bins->width_ns = width_ns;
	bins->count = bins->span_ns / width_ns + 1;
	for (size_t i = 0; i < profile->samples.count; i++) {
		add_sample(bins, &profile->samples.items[i]);
		if (bins->cells.count > BINS_MAX_CELLS && bins->count > BINS_FEW) {
			bins_free(bins);
			return false;
		}
	}
	return true;
}

void bins_make(struct bins *bins, const struct profile *profile)
{
	measure(bins, profile);
	for (uint64_t power = 1;; power *= 10)
		if (try_width(bins, profile, power) || try_width(bins, profile, 2 * power) ||
		    try_width(bins, profile, 5 * power))
			return;
}

void bins_free(struct bins *bins)
{
	keys_free(&bins->cells);
	keys_free(&bins->samples);
}
