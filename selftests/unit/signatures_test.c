// SPDX-License-Identifier: GPL-2.0-only
#include <linux/perf_event.h>

#include "perfdata/signatures.h"
#include "tap.h"

/* Those of arm64 with 48 bits of address. */
#define SIGNATURE_BITS 0x007f000000000000ULL
#define ADDRESS 0x0000ffff93c786bbULL
#define SIGNED (ADDRESS | 0x0070000000000000ULL)
#define NEGATIVE (-4096ULL)

static const struct perf_event_attr attr = {
	.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW |
		       PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER |
		       PERF_SAMPLE_DATA_SRC,
	.sample_regs_user = 0x5,
};

struct sample {
	struct perf_event_header header;
	uint64_t ip, time;
	uint64_t chain_length, chain[2];
	uint32_t raw_size, raw[3];
	uint64_t nr_branches, branch[3];
	uint64_t abi, registers[2];
	uint64_t stack_size, stack[3], stack_used;
	uint64_t data_source;
};

/* Every field that may hold anything looks like a signed address. */
static const struct sample recorded = {
	.header = { .type = PERF_RECORD_SAMPLE, .size = sizeof(struct sample) },
	.ip = SIGNED,
	.time = SIGNED,
	.chain_length = 2,
	.chain = { SIGNED, SIGNED },
	.raw_size = sizeof(recorded.raw),
	.raw = { 0, (uint32_t)SIGNED, SIGNED >> 32 },
	.nr_branches = 1,
	.branch = { SIGNED, SIGNED, SIGNED },
	.abi = PERF_SAMPLE_REGS_ABI_64,
	.registers = { NEGATIVE, SIGNED },
	.stack_size = sizeof(recorded.stack),
	.stack = { SIGNED, NEGATIVE, SIGNED },
	.stack_used = sizeof(recorded.stack),
	.data_source = SIGNED,
};

static bool same(const struct sample *a, const struct sample *b)
{
	return !memcmp(a, b, sizeof(*a));
}

static void only_the_stack_and_registers_change(void)
{
	struct sample sample = recorded, wanted = recorded;

	wanted.registers[1] = ADDRESS;
	wanted.stack[0] = ADDRESS;
	wanted.stack[2] = ADDRESS;
	signatures_clear_sample((char *)&sample, &attr, sizeof(attr), SIGNATURE_BITS);
	CHECK(same(&sample, &wanted));
}

static void a_sample_without_a_stack_stays(void)
{
	struct perf_event_attr no_stack = attr;
	struct sample sample = recorded;

	no_stack.sample_type &= ~PERF_SAMPLE_STACK_USER;
	signatures_clear_sample((char *)&sample, &no_stack, sizeof(no_stack), SIGNATURE_BITS);
	CHECK(same(&sample, &recorded));
}

static void nothing_past_a_short_record_changes(void)
{
	for (size_t size = sizeof(recorded.header); size < sizeof(recorded); size++) {
		struct sample sample = recorded;

		sample.header.size = size;
		signatures_clear_sample((char *)&sample, &attr, sizeof(attr), SIGNATURE_BITS);
		CHECK(!memcmp((char *)&sample + size, (const char *)&recorded + size,
			      sizeof(sample) - size));
	}
}

int main(void)
{
	RUN(only_the_stack_and_registers_change);
	RUN(a_sample_without_a_stack_stays);
	RUN(nothing_past_a_short_record_changes);
	return tap_done();
}
