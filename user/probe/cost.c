// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "probe/cost.h"
#include "util/bytes.h"
#include "util/process.h"

#define ROUNDS 5
#define CALLS 8

/* nop, and mov %eax, %eax; each with a ret. */
static const uint8_t code[NR_PROBE_SORTS][3] = { { 0x90, 0xc3 }, { 0x89, 0xc0, 0xc3 } };

static void *map_code(const struct probe_cost *cost)
{
	return mmap(NULL, PROBE_SLOTS, PROT_READ | PROT_EXEC, MAP_PRIVATE, cost->file, 0);
}

void probe_cost_prepare(struct probe_cost *cost, const struct settings *settings)
{
	uint64_t offset = 0;
	int sort = 0;

	cost->file = memfd_create("perfgate-probe-cost", MFD_CLOEXEC);
	for (; sort < NR_PROBE_SORTS && offset < PROBE_SLOTS - sizeof(*code); offset++) {
		if (settings->job_numbers[offset])
			continue;
		if (!write_at(cost->file, code[sort], sizeof(*code), offset))
			break;
		cost->offsets[sort++] = offset;
		offset += sizeof(*code);
	}
	/* The kernel reads a whole instruction's length. */
	cost->ready = sort == NR_PROBE_SORTS && !ftruncate(cost->file, PROBE_SLOTS);
	if (!cost->ready)
		close_fd(&cost->file);
}

void probe_cost_measure(struct probe_cost *cost)
{
	char *page = cost->ready ? map_code(cost) : MAP_FAILED;

	for (int sort = 0; page != MAP_FAILED && sort < NR_PROBE_SORTS; sort++) {
		void *address = page + cost->offsets[sort];
		void (*probed)(void) = address;
		uint64_t least = UINT64_MAX;

		for (int round = 0; round < ROUNDS; round++) {
			uint64_t start = monotonic_ns(), took;

			for (int call = 0; call < CALLS; call++)
				probed();
			took = monotonic_ns() - start;
			least = MIN(least, took);
		}
		cost->ns[sort] = least / CALLS;
	}
	if (page != MAP_FAILED)
		munmap(page, PROBE_SLOTS);
	probe_cost_free(cost);
}

void probe_cost_free(struct probe_cost *cost)
{
	if (cost->ready)
		close(cost->file);
	cost->ready = false;
}
