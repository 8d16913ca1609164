// SPDX-License-Identifier: GPL-2.0-only
/* The two words, their sum, and who may write them when. */
#define _GNU_SOURCE
#include "sample_gate.h"

TEST_F(gate, zeroed_maps_let_everything_through)
{
	struct event event = event_open(breakpoint_attr());
	int gate;

	self->maps.arg.map_fd = array_new(VALUE_INT, 1, 0);
	gate = gate_new(&event, &self->maps.arg);
	EXPECT_EQ(5, samples_of(&event, 5));
	EXPECT_EQ(0, dropped(gate));
}

TEST_F(gate, word_is_signed_without_a_task_map)
{
	static const __s32 words[] = { INT32_MIN, -1, 0, 1, 2, 1 << 8, 1 << 16, INT32_MAX };
	struct event event = event_open(breakpoint_attr());
	int gate;

	/* A task map that is not bound has no say. */
	set_thread_word(self->maps.arg.task_map_fd, gettid(), -1);
	self->maps.arg.task_map_fd = -1;
	gate = gate_new(&event, &self->maps.arg);

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		set_word(&self->maps, words[i]);
		EXPECT_EQ(words[i] > 0 ? 0 : 3, samples_of(&event, 3))
		{
			TH_LOG("word %d", words[i]);
		}
	}
	EXPECT_EQ(5 * 3, dropped(gate));
}

TEST_F(gate, sum_is_taken_in_64_bits)
{
	static const struct {
		__s32 word, thread_word;
		bool shut;
	} cases[] = {
		{ 0, 0, false },
		{ 0, 1, true },
		{ 1, 0, true },
		{ 1, -1, false },
		{ 2, -1, true },
		{ -1, 1, false },
		{ -1, 2, true },
		{ INT32_MAX, -INT32_MAX, false },
		{ INT32_MAX, -INT32_MAX + 1, true },
		{ INT32_MAX, INT32_MIN, false },
		{ INT32_MIN, INT32_MAX, false },
		/* These would wrap in 32 bits. */
		{ INT32_MAX, 1, true },
		{ 1, INT32_MAX, true },
		{ INT32_MAX, INT32_MAX, true },
		{ INT32_MIN, -1, false },
		{ -1, INT32_MIN, false },
		{ INT32_MIN + 1, INT32_MIN, false },
	};
	struct event event = event_open(breakpoint_attr());
	int gate = gate_new(&event, &self->maps.arg);
	long drops = 0;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		int to_drop = 3 * cases[i].shut;

		set_word(&self->maps, cases[i].word);
		set_thread_word(self->maps.arg.task_map_fd, gettid(), cases[i].thread_word);
		EXPECT_EQ(3 - to_drop, samples_of(&event, 3))
		{
			TH_LOG("words %d and %d", cases[i].word, cases[i].thread_word);
		}
		drops += to_drop;
	}
	EXPECT_EQ(drops, dropped(gate));
}

TEST_F(gate, words_are_the_first_four_bytes)
{
	__s32 zero[4] = { 0, 9, 9, 9 }, one[4] = { 1, -9, -9, -9 };
	struct perf_event_sample_gate arg = {
		.map_fd = array_new(VALUE_FOUR_INTS, 2, 0),
		.index = 1,
		.task_map_fd = task_map_new(VALUE_FOUR_INTS, 0),
	};
	struct event event = event_open(breakpoint_attr());
	int gate = gate_new(&event, &arg);

	map_elem(BPF_MAP_UPDATE_ELEM, arg.map_fd, 1, one);
	EXPECT_EQ(0, samples_of(&event, 2));
	map_elem(BPF_MAP_UPDATE_ELEM, arg.map_fd, 1, zero);
	EXPECT_EQ(3, samples_of(&event, 3));
	task_elem(BPF_MAP_UPDATE_ELEM, arg.task_map_fd, gettid(), one);
	EXPECT_EQ(0, samples_of(&event, 5));
	task_elem(BPF_MAP_UPDATE_ELEM, arg.task_map_fd, gettid(), zero);
	EXPECT_EQ(7, samples_of(&event, 7));
	EXPECT_EQ(2 + 5, dropped(gate));
}

/* Whether the gate turns between 0 and 1, as it does with a thread word of zero. */
static bool thread_word_is_zero(struct maps *maps, struct event *event)
{
	int open, shut;

	set_word(maps, 0);
	open = samples_of(event, 3);
	set_word(maps, 1);
	shut = samples_of(event, 3);
	return open == 3 && shut == 0;
}

TEST_F(gate, missing_thread_word_is_zero)
{
	struct event event = event_open(breakpoint_attr());
	int task_map = self->maps.arg.task_map_fd;

	gate_new(&event, &self->maps.arg);
	EXPECT_TRUE(thread_word_is_zero(&self->maps, &event));

	set_thread_word(task_map_new(VALUE_INT, 0), gettid(), -1);
	EXPECT_TRUE(thread_word_is_zero(&self->maps, &event));

	set_thread_word(task_map, gettid(), -1);
	EXPECT_FALSE(thread_word_is_zero(&self->maps, &event));

	task_elem(BPF_MAP_DELETE_ELEM, task_map, gettid(), NULL);
	EXPECT_TRUE(thread_word_is_zero(&self->maps, &event));
}

/* A task's cache has 16 slots, and a lookup by system call fills one. */
TEST_F(gate, thread_word_is_found_cached_or_not)
{
	struct event event = event_open(breakpoint_attr());
	int task_map = self->maps.arg.task_map_fd;
	int gate = gate_new(&event, &self->maps.arg);
	__s32 word;

	set_thread_word(task_map, gettid(), -1);
	EXPECT_EQ(3, samples_of(&event, 3));
	task_elem(BPF_MAP_LOOKUP_ELEM, task_map, gettid(), &word);
	EXPECT_EQ(3, samples_of(&event, 3));

	for (int i = 0; i < 64; i++) {
		int other = task_map_new(VALUE_INT, 0);

		set_thread_word(other, gettid(), 1);
		task_elem(BPF_MAP_LOOKUP_ELEM, other, gettid(), &word);
	}
	EXPECT_EQ(3, samples_of(&event, 3));
	EXPECT_EQ(0, dropped(gate));
}

static void check_each_task_has_its_word(struct __test_metadata *_metadata, struct maps *maps,
					 struct event *event)
{
	struct worker thread = worker_start(THREAD), child = worker_start(CHILD);
	int gate = gate_new(event, &maps->arg);

	set_thread_word(maps->arg.task_map_fd, thread.tid, -1);
	EXPECT_EQ(0, samples_of(event, 1));
	EXPECT_EQ(2, samples_by(&thread, event, 2));
	EXPECT_EQ(0, samples_by(&child, event, 4));

	set_word(maps, 0);
	set_thread_word(maps->arg.task_map_fd, child.tid, 1);
	EXPECT_EQ(8, samples_of(event, 8));
	EXPECT_EQ(16, samples_by(&thread, event, 16));
	EXPECT_EQ(0, samples_by(&child, event, 32));
	EXPECT_EQ(1 + 4 + 32, dropped(gate));

	worker_stop(&thread);
	worker_stop(&child);
}

TEST_F(gate, inherited_event_reads_the_running_task)
{
	struct event event = breakpoint_inherited();

	check_each_task_has_its_word(_metadata, &self->maps, &event);
}

TEST_F(gate, cpu_event_reads_the_running_task)
{
	struct event event = event_open_on(breakpoint_attr(), -1, -1);

	check_each_task_has_its_word(_metadata, &self->maps, &event);
}

TEST_F(gate, bpf_program_writes_the_word)
{
	struct perf_event_attr attr = breakpoint_attr();
	struct event event = event_open(attr), probe;
	__s32 word = 2;
	int gate;

	self->maps.arg.map_fd = array_new(VALUE_INT, 1, 0);
	map_elem(BPF_MAP_UPDATE_ELEM, self->maps.arg.map_fd, 0, &word);
	gate = gate_new(&event, &self->maps.arg);

	attr.bp_addr = (unsigned long)other_spot;
	probe = event_open(attr);
	event_ioctl(&probe, PERF_EVENT_IOC_SET_BPF, adder_new(self->maps.arg.map_fd, -1, 0));

	other_spot();
	EXPECT_EQ(0, samples_of(&event, 3));
	other_spot();
	EXPECT_EQ(5, samples_of(&event, 5));
	EXPECT_EQ(3, dropped(gate));
}

TEST_HARNESS_MAIN
