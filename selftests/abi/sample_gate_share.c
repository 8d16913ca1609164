// SPDX-License-Identifier: GPL-2.0-only
/* Several events behind one gate descriptor. */
#define _GNU_SOURCE
#include "sample_gate.h"

TEST_F(gate, makes_no_descriptor)
{
	struct event first = event_open(breakpoint_attr()), second = event_open(breakpoint_attr());
	int gate = gate_new(&first, &self->maps.arg), free_fd = next_fd();

	EXPECT_EQ(0, gate_share(second.fd, gate));
	EXPECT_EQ(free_fd, next_fd());
}

TEST_F(gate, events_obey_both_words_and_add_to_one_count)
{
	struct event first = event_open(breakpoint_attr()), second = event_open(breakpoint_attr());
	int gate = gate_new(&first, &self->maps.arg);

	EXPECT_EQ(2, samples_of(&second, 2));
	ASSERT_EQ(0, gate_share(second.fd, gate));
	EXPECT_EQ(0, samples_of(&second, 3));
	EXPECT_EQ(2 + 2 * 3, dropped(gate));

	set_thread_word(self->maps.arg.task_map_fd, gettid(), -1);
	EXPECT_EQ(5, samples_of(&second, 5));
	set_word(&self->maps, 2);
	EXPECT_EQ(0, samples_of(&second, 7));
	EXPECT_EQ(5, event_drain(&first));
	EXPECT_EQ(2 + 2 * 3 + 2 * 7, dropped(gate));
}

TEST_F(gate, count_covers_every_cpu)
{
	struct event first = event_open(breakpoint_attr()), second;
	int gate = gate_new(&first, &self->maps.arg);

	if (self->other_cpu == sched_getcpu())
		SKIP(return, "needs two CPUs");

	hit(3);
	pin_to(self->other_cpu);
	second = event_open(breakpoint_attr());
	ASSERT_EQ(0, gate_share(second.fd, gate));
	EXPECT_EQ(0, samples_of(&second, 5));
	EXPECT_EQ(3 + 5, dropped(gate));
}

TEST_F(gate, covers_earlier_and_later_children)
{
	struct event first = event_open(breakpoint_attr()), second = breakpoint_inherited();
	struct worker earlier = worker_start(CHILD), later;
	int gate = gate_new(&first, &self->maps.arg);

	ASSERT_EQ(0, gate_share(second.fd, gate));
	later = worker_start(CHILD);
	EXPECT_EQ(0, samples_by(&earlier, &second, 3));
	EXPECT_EQ(0, samples_by(&later, &second, 5));
	EXPECT_EQ(3 + 5, dropped(gate));
	worker_stop(&earlier);
	worker_stop(&later);
}

TEST_F(gate, outlives_its_events_and_the_map_descriptors)
{
	struct event event = event_open(breakpoint_attr());
	int gate = gate_new(&event, &self->maps.arg);

	maps_close_array(&self->maps);
	close(self->maps.arg.task_map_fd);
	for (int round = 1; round <= 3; round++) {
		event_close(&event);
		wait_grace_period();
		event = event_open(breakpoint_attr());
		ASSERT_EQ(0, gate_share(event.fd, gate));
		EXPECT_EQ(0, samples_of(&event, 5));
		EXPECT_EQ(5 * round, dropped(gate));
	}
}

TEST_F(gate, closing_lets_all_go)
{
	struct event first = event_open(breakpoint_attr()), second = event_open(breakpoint_attr());
	__u32 array_id = object_id(self->maps.arg.map_fd);
	int gate = gate_new(&first, &self->maps.arg);
	struct maps next = maps_new();

	ASSERT_EQ(0, gate_share(second.fd, gate));
	maps_close_array(&self->maps);
	close(gate);
	EXPECT_EQ(3, samples_of(&second, 3));
	EXPECT_EQ(3, event_drain(&first));
	EXPECT_TRUE(map_released(array_id));

	gate = gate_new(&second, &next.arg);
	EXPECT_EQ(0, gate_share(first.fd, gate));
	EXPECT_EQ(0, samples_of(&first, 5));
	EXPECT_EQ(2 * 5, dropped(gate));
}

TEST_F(gate, eexist_event_with_a_gate)
{
	struct event first = event_open(breakpoint_attr()), second = event_open(breakpoint_attr());
	int gate = gate_new(&first, &self->maps.arg), other = gate_new(&second, &self->maps.arg);

	EXPECT_EQ(-EEXIST, gate_share(first.fd, gate));
	EXPECT_EQ(-EEXIST, gate_share(second.fd, gate));
	hit(3);
	EXPECT_EQ(3, dropped(gate));
	EXPECT_EQ(3, dropped(other));
}

TEST_F(gate, refusals_change_nothing)
{
	struct event first = event_open(breakpoint_attr()), second = event_open(breakpoint_attr());
	struct event output =
		event_open(sampling_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT));
	int gate = gate_new(&first, &self->maps.arg);
	struct perf_event_sample_gate arg = { gate, 1, -1, PERF_SAMPLE_GATE_SHARE };

	EXPECT_EQ(-EINVAL, gate_bind(second.fd, &arg));
	arg.index = 0;
	arg.task_map_fd = self->maps.arg.task_map_fd;
	EXPECT_EQ(-EINVAL, gate_bind(second.fd, &arg));
	arg.task_map_fd = -1;
	arg.flags |= PERF_SAMPLE_GATE_SHARE << 1;
	EXPECT_EQ(-EINVAL, gate_bind(second.fd, &arg));
	arg.flags = 0;
	EXPECT_EQ(-EBADFD, gate_bind(second.fd, &arg));

	EXPECT_EQ(-EBADF, gate_share(second.fd, -1));
	EXPECT_EQ(-EBADF, gate_share(second.fd, next_fd()));
	EXPECT_EQ(-EBADFD, gate_share(second.fd, self->maps.arg.map_fd));
	EXPECT_EQ(-EBADFD, gate_share(second.fd, first.fd));
	EXPECT_EQ(-EOPNOTSUPP, gate_share(output.fd, gate));

	EXPECT_EQ(3, samples_of(&second, 3));
	EXPECT_EQ(3, dropped(gate));
}

TEST_HARNESS_MAIN
