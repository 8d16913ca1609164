// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "arch/arch.h"
#include "probe/cost.h"
#include "util/bytes.h"
#include "util/process.h"

#define ROUNDS 5
#define CALLS 8
/* Suits any instruction set, and is more than any of the functions takes. */
#define ALIGNMENT 8

static void *map_code(const struct probe_cost *cost)
{
	return mmap(NULL, PROBE_SLOTS, PROT_READ | PROT_EXEC, MAP_PRIVATE, cost->file, 0);
}

void probe_cost_prepare(struct probe_cost *cost, const struct settings *settings)
{
	const struct arch_code code[NR_HIT_KINDS] = {
		[HIT_EMULATED] = arch_emulated_code(),
		[HIT_STEPPED] = arch_stepped_code(),
		[HIT_RETURN] = arch_return_code(),
	};
	uint64_t offset = 0;
	int kind = 0;

	cost->file = memfd_create("perfgate-probe-cost", MFD_CLOEXEC);
	for (; kind < NR_HIT_KINDS && offset < PROBE_SLOTS - code[kind].size; offset += ALIGNMENT) {
		if (settings->job_numbers[offset])
			continue;
		if (!write_at(cost->file, code[kind].bytes, code[kind].size, offset))
			break;
		cost->offsets[kind++] = offset;
	}
	/* The kernel reads a whole instruction's length. */
	cost->ready = kind == NR_HIT_KINDS && !ftruncate(cost->file, PROBE_SLOTS);
	if (!cost->ready)
		close_fd(&cost->file);
}

/* 0 if it cannot be timed. */
static uint64_t time_hit(const struct probe_cost *cost, int kind)
{
	char *page = cost->ready ? map_code(cost) : MAP_FAILED;
	void *address = page + cost->offsets[kind];
	void (*probed)(void) = address;
	uint64_t least = UINT64_MAX;

	if (page == MAP_FAILED)
		return 0;
	for (int round = 0; round < ROUNDS; round++) {
		uint64_t start = monotonic_ns(), took;

		for (int call = 0; call < CALLS; call++)
			probed();
		took = monotonic_ns() - start;
		least = MIN(least, took);
	}
	munmap(page, PROBE_SLOTS);
	return least / CALLS;
}

void probe_cost_measure(struct probe_cost *cost)
{
	for (int kind = 0; kind < NR_HIT_KINDS; kind++)
		cost->ns[kind] = time_hit(cost, kind);
}

/* Our own event is the oldest, so our hits search the whole list. */
uint64_t probe_cost_of_search(const struct probe_cost *cost)
{
	uint64_t now = time_hit(cost, HIT_EMULATED);

	return now - MIN(now, cost->ns[HIT_EMULATED]);
}

void probe_cost_free(struct probe_cost *cost)
{
	if (cost->ready)
		close(cost->file);
	cost->ready = false;
}
