// SPDX-License-Identifier: GPL-2.0-only
/* The other way to drop an overflow cheaply: a filter with BPF_F_EARLY_FILTER. */
#define _GNU_SOURCE
#include <linux/bpf_perf_event.h>

#include "sample_gate.h"

#define MAX_FRAMES 2

/* What the filter leaves in its array. */
struct seen {
	__u64 addr;
	__s64 stack_size;
};

/* It notes the context's addr and the size of the user stack that it is given. */
static int observer_load(int array, int verdict, __u32 flags)
{
	const struct bpf_insn insns[] = {
		{ BPF_LD | BPF_DW | BPF_IMM, BPF_REG_6, BPF_PSEUDO_MAP_VALUE, 0, array },
		{},
		{ BPF_LDX | BPF_DW | BPF_MEM, BPF_REG_2, BPF_REG_1,
		  offsetof(struct bpf_perf_event_data, addr), 0 },
		{ BPF_STX | BPF_DW | BPF_MEM, BPF_REG_6, BPF_REG_2, offsetof(struct seen, addr),
		  0 },
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_2, BPF_REG_10, 0, 0 },
		{ BPF_ALU64 | BPF_ADD | BPF_K, BPF_REG_2, 0, 0, -8 * MAX_FRAMES },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_3, 0, 0, 8 * MAX_FRAMES },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_4, 0, 0, BPF_F_USER_STACK },
		{ BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_stack },
		{ BPF_STX | BPF_DW | BPF_MEM, BPF_REG_6, BPF_REG_0,
		  offsetof(struct seen, stack_size), 0 },
		{ BPF_ALU | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, verdict },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};

	return program_load(BPF_PROG_TYPE_PERF_EVENT, insns, sizeof(insns), flags);
}

/* Raise three overflows under that filter, and close the event. */
static struct seen observe(struct event *event, int verdict, __u32 flags)
{
	int array = array_new(VALUE_FOUR_INTS, 1, 0);
	struct seen seen = { -1, -1 };

	map_elem(BPF_MAP_UPDATE_ELEM, array, 0, &seen);
	event_ioctl(event, PERF_EVENT_IOC_SET_BPF, must(observer_load(array, verdict, flags)));
	samples_of(event, 3);
	event_close(event);
	map_elem(BPF_MAP_LOOKUP_ELEM, array, 0, &seen);
	return seen;
}

static struct perf_event_attr attr_with(__u64 sample_type)
{
	struct perf_event_attr attr = breakpoint_attr();

	attr.sample_type = sample_type;
	return attr;
}

TEST_F(gate, early_filter_drops)
{
	struct event event = event_open(attr_with(PERF_SAMPLE_CALLCHAIN));

	EXPECT_GT(observe(&event, false, BPF_F_EARLY_FILTER).stack_size, 0);
	EXPECT_EQ(0, event.records[PERF_RECORD_SAMPLE]);
}

TEST_F(gate, early_filter_admits_whole_samples)
{
	struct event event = event_open(attr_with(PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN));

	observe(&event, true, BPF_F_EARLY_FILTER);
	EXPECT_EQ(3, event.records[PERF_RECORD_SAMPLE]);
	EXPECT_EQ((uintptr_t)spot, event.sample.body[0]);
	EXPECT_EQ(PERF_CONTEXT_USER, event.sample.body[2]);
	EXPECT_EQ((uintptr_t)spot, event.sample.body[3]);
}

/* This event's own call chain has no user frames, so a filter that sees some has unwound. */
TEST_F(gate, only_an_early_filter_unwinds_for_itself)
{
	struct perf_event_attr attr = attr_with(PERF_SAMPLE_CALLCHAIN);
	struct event event;

	attr.exclude_callchain_user = 1;
	event = event_open(attr);
	EXPECT_GT(observe(&event, false, BPF_F_EARLY_FILTER).stack_size, 0);
	event = event_open(attr);
	EXPECT_LE(observe(&event, false, 0).stack_size, 0);
}

TEST_F(gate, early_filter_sees_the_address)
{
	struct event event = event_open(attr_with(PERF_SAMPLE_ADDR));

	EXPECT_EQ((uintptr_t)spot, observe(&event, false, BPF_F_EARLY_FILTER).addr);
}

TEST_F(gate, early_flag_is_for_filters_alone)
{
	const struct bpf_insn insns[] = {
		{ BPF_ALU | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, 0 },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};

	EXPECT_GE(program_load(BPF_PROG_TYPE_KPROBE, insns, sizeof(insns), 0), 0);
	EXPECT_EQ(-1, program_load(BPF_PROG_TYPE_KPROBE, insns, sizeof(insns), BPF_F_EARLY_FILTER));
	EXPECT_EQ(EINVAL, errno);
}

TEST_HARNESS_MAIN
