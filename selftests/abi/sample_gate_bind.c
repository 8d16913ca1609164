// SPDX-License-Identifier: GPL-2.0-only
/* What a binding selects, and what it leaves as it was. */
#define _GNU_SOURCE
#include "sample_gate.h"

TEST_F(gate, drops_only_once_bound)
{
	struct event event = event_open(breakpoint_attr());
	int gate;

	EXPECT_EQ(3, samples_of(&event, 3));
	gate = gate_bind(event.fd, &self->maps.arg);
	ASSERT_GE(gate, 0);
	EXPECT_EQ(0, dropped(gate));
	EXPECT_EQ(0, samples_of(&event, 5));
	EXPECT_EQ(5, dropped(gate));
}

TEST_F(gate, index_selects_the_word)
{
	struct event event = event_open(breakpoint_attr());

	for (int index = 0; index < NR_WORDS; index++) {
		int gate;

		self->maps.arg.index = index;
		gate = gate_new(&event, &self->maps.arg);
		for (int shut = 0; shut < NR_WORDS; shut++) {
			for (int i = 0; i < NR_WORDS; i++)
				self->maps.words[i].value = i == shut;
			EXPECT_EQ(shut == index ? 0 : 3, samples_of(&event, 3));
		}
		EXPECT_EQ(3, dropped(gate));
		close(gate);
	}
}

TEST_F(gate, events_share_a_word_but_not_a_count)
{
	struct event first = event_open(breakpoint_attr()), second = event_open(breakpoint_attr());
	int first_gate, second_gate;

	first_gate = gate_new(&first, &self->maps.arg);
	hit(2);
	second_gate = gate_new(&second, &self->maps.arg);
	hit(3);
	set_word(&self->maps, 0);
	hit(7);

	EXPECT_EQ(7, event_drain(&first));
	EXPECT_EQ(5, dropped(first_gate));
	EXPECT_EQ(2 + 7, event_drain(&second));
	EXPECT_EQ(3, dropped(second_gate));
}

TEST_F(gate, holds_the_maps)
{
	__u32 array_id = object_id(self->maps.arg.map_fd);
	__u32 task_id = object_id(self->maps.arg.task_map_fd);
	struct event event = event_open(breakpoint_attr());
	int gate = gate_new(&event, &self->maps.arg);
	__s32 word = 2;

	maps_close_array(&self->maps);
	close(self->maps.arg.task_map_fd);
	wait_grace_period();
	EXPECT_EQ(0, samples_of(&event, 3));

	set_thread_word(must(map_open(task_id, 0)), gettid(), -1);
	EXPECT_EQ(5, samples_of(&event, 5));
	map_elem(BPF_MAP_UPDATE_ELEM, must(map_open(array_id, 0)), 0, &word);
	EXPECT_EQ(0, samples_of(&event, 7));
	EXPECT_EQ(3 + 7, dropped(gate));
}

TEST_F(gate, read_only_descriptors_suffice)
{
	struct perf_event_sample_gate arg = {
		.map_fd = must(map_open(object_id(self->maps.arg.map_fd), BPF_F_RDONLY)),
		.task_map_fd = must(map_open(object_id(self->maps.arg.task_map_fd), BPF_F_RDONLY)),
	};
	struct event event = event_open(breakpoint_attr());
	int gate = gate_bind(event.fd, &arg);

	ASSERT_GE(gate, 0);
	EXPECT_EQ(0, samples_of(&event, 3));
	EXPECT_EQ(3, dropped(gate));
}

TEST_F(gate, disabled_stays_disabled)
{
	struct perf_event_attr attr = breakpoint_attr();
	struct event event;
	int gate;

	attr.disabled = 1;
	event = event_open(attr);
	gate = gate_new(&event, &self->maps.arg);
	hit(3);
	set_word(&self->maps, 0);
	hit(3);
	EXPECT_EQ(0, dropped(gate));
	close(gate);
	EXPECT_EQ(0, samples_of(&event, 3));
	EXPECT_EQ(0, event_count(&event));
}

/* Bind a disabled page-fault event on a child, which faults and then runs a program. */
static int bind_before_exec(struct maps *maps, struct event *event, bool enable_on_exec,
			    long *count_before_exec)
{
	struct perf_event_attr attr = sampling_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
	pid_t child = must(fork());
	int gate;

	if (!child) {
		raise(SIGSTOP);
		fault();
		raise(SIGSTOP);
		execlp("true", "true", NULL);
		abort();
	}
	must(waitpid(child, NULL, WUNTRACED));
	attr.disabled = 1;
	attr.enable_on_exec = enable_on_exec;
	*event = event_open_on(attr, child, -1);
	gate = gate_new(event, &maps->arg);

	must(kill(child, SIGCONT));
	must(waitpid(child, NULL, WUNTRACED));
	*count_before_exec = event_count(event);
	must(kill(child, SIGCONT));
	must(reap(child) ? -1 : 0);
	return gate;
}

TEST_F(gate, enable_on_exec_stays_set)
{
	struct event event;
	long before;
	int gate = bind_before_exec(&self->maps, &event, true, &before);

	EXPECT_EQ(0, before);
	EXPECT_GT(event_count(&event), 0);
	EXPECT_EQ(event_count(&event), dropped(gate));
	EXPECT_EQ(0, event_drain(&event));
}

TEST_F(gate, enable_on_exec_stays_clear)
{
	struct event event;
	long before;
	int gate = bind_before_exec(&self->maps, &event, false, &before);

	EXPECT_EQ(0, event_count(&event));
	EXPECT_EQ(0, dropped(gate));
}

TEST_F(gate, group_members_are_bound_one_by_one)
{
	struct event leader = event_open(breakpoint_attr());
	struct event member = event_open_on(breakpoint_attr(), 0, leader.fd);
	int leader_gate, member_gate;

	/* A new member counts only from the next time that its group is scheduled. */
	event_ioctl(&leader, PERF_EVENT_IOC_DISABLE, 0);
	event_ioctl(&leader, PERF_EVENT_IOC_ENABLE, 0);

	leader_gate = gate_new(&leader, &self->maps.arg);
	EXPECT_EQ(0, samples_of(&leader, 3));
	EXPECT_EQ(3, event_drain(&member));

	member_gate = gate_new(&member, &self->maps.arg);
	EXPECT_EQ(0, samples_of(&leader, 5));
	EXPECT_EQ(0, event_drain(&member));
	EXPECT_EQ(3 + 5, dropped(leader_gate));

	close(leader_gate);
	EXPECT_EQ(7, samples_of(&leader, 7));
	EXPECT_EQ(0, event_drain(&member));
	EXPECT_EQ(5 + 7, dropped(member_gate));
}

TEST_F(gate, shared_ring_does_not_share_the_gate)
{
	struct perf_event_attr attr = breakpoint_attr();
	struct event owner = event_open(attr);
	int guest = must(sys_perf_event_open(&attr, 0, sched_getcpu(), -1));
	int gate = gate_new(&owner, &self->maps.arg);

	must(ioctl(guest, PERF_EVENT_IOC_SET_OUTPUT, owner.fd));
	EXPECT_EQ(3, samples_of(&owner, 3));
	EXPECT_EQ(3, dropped(gate));
}

TEST_HARNESS_MAIN
