// SPDX-License-Identifier: GPL-2.0-only
/* A gate covers all that inherit from its event, whenever they were born. */
#define _GNU_SOURCE
#include "sample_gate.h"

#define NR_KINDS 3

static void family_start(struct worker *family)
{
	family[0] = worker_start(CHILD);
	family[1] = worker_start(GRANDCHILD);
	family[2] = worker_start(THREAD);
}

static void family_stop(struct worker *family)
{
	for (int i = 0; i < NR_KINDS; i++)
		worker_stop(&family[i]);
}

/* The caller and the three hit 1, 2, 4 and 8 times, so that a sum tells who got through. */
#define ALL 15

static int family_samples(struct worker *family, struct event *event)
{
	for (int i = 0; i < NR_KINDS; i++)
		worker_hit(&family[i], 2 << i);
	return samples_of(event, 1);
}

static void check_covered(struct __test_metadata *_metadata, struct maps *maps,
			  struct worker *family, struct event *event, int gate)
{
	EXPECT_EQ(0, family_samples(family, event));
	EXPECT_EQ(ALL, dropped(gate));

	set_word(maps, 0);
	EXPECT_EQ(ALL, family_samples(family, event));

	/* Their drops outlive them. */
	family_stop(family);
	EXPECT_EQ(ALL, dropped(gate));
}

TEST_F(gate, born_after_the_binding)
{
	struct event event = breakpoint_inherited();
	int gate = gate_new(&event, &self->maps.arg);
	struct worker family[NR_KINDS];

	family_start(family);
	check_covered(_metadata, &self->maps, family, &event, gate);
}

TEST_F(gate, born_before_the_binding)
{
	struct event event = breakpoint_inherited();
	struct worker family[NR_KINDS];

	family_start(family);
	EXPECT_EQ(ALL, family_samples(family, &event));
	check_covered(_metadata, &self->maps, family, &event, gate_new(&event, &self->maps.arg));
}

TEST_F(gate, born_between_two_bindings)
{
	struct event event = breakpoint_inherited();
	struct worker family[NR_KINDS];

	close(gate_new(&event, &self->maps.arg));
	family_start(family);
	EXPECT_EQ(ALL, family_samples(family, &event));
	check_covered(_metadata, &self->maps, family, &event, gate_new(&event, &self->maps.arg));
}

TEST_F(gate, closing_and_rebinding_reach_live_children)
{
	struct event event = breakpoint_inherited();
	int gate = gate_new(&event, &self->maps.arg);
	struct maps second = maps_new();
	struct worker family[NR_KINDS];

	family_start(family);
	EXPECT_EQ(0, family_samples(family, &event));
	close(gate);
	EXPECT_EQ(ALL, family_samples(family, &event));

	/* The first word stays at 1, and must no longer matter. */
	check_covered(_metadata, &second, family, &event, gate_new(&event, &second.arg));
}

TEST_F(gate, refused_binding_leaves_the_children_alone)
{
	struct event event = breakpoint_inherited();
	int gate = gate_new(&event, &self->maps.arg);
	struct worker family[NR_KINDS];

	family_start(family);
	self->maps.arg.index = 1;
	EXPECT_EQ(-EEXIST, gate_bind(event.fd, &self->maps.arg));
	check_covered(_metadata, &self->maps, family, &event, gate);
}

TEST_F(gate, thread_word_is_not_inherited)
{
	struct event event = breakpoint_inherited();
	int gate = gate_new(&event, &self->maps.arg);
	struct worker family[NR_KINDS];

	set_thread_word(self->maps.arg.task_map_fd, gettid(), -1);
	family_start(family);
	EXPECT_EQ(1, family_samples(family, &event));
	EXPECT_EQ(ALL - 1, dropped(gate));
	family_stop(family);
}

TEST_F(gate, inherited_group_keeps_each_gate)
{
	struct perf_event_attr attr = breakpoint_attr();
	struct event leader, member;
	struct worker child;
	int gate;

	attr.inherit = 1;
	leader = event_open(attr);
	member = event_open_on(attr, 0, leader.fd);
	gate = gate_new(&member, &self->maps.arg);
	child = worker_start(CHILD);

	EXPECT_EQ(3, samples_by(&child, &leader, 3));
	EXPECT_EQ(0, event_drain(&member));
	EXPECT_EQ(3, dropped(gate));
	worker_stop(&child);
}

TEST_F(gate, binds_after_the_first_task_has_exited)
{
	struct perf_event_attr attr = breakpoint_attr();
	struct worker orphan = { .kind = GRANDCHILD };
	struct event event;
	int pair[2], gate;
	pid_t first;

	must(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair));
	must(prctl(PR_SET_CHILD_SUBREAPER, 1));
	first = must(fork());
	if (!first) {
		raise(SIGSTOP);
		worker_fork(pair[1], false);
		_exit(0);
	}
	must(waitpid(first, NULL, WUNTRACED));
	attr.inherit = 1;
	event = event_open_on(attr, first, -1);
	must(kill(first, SIGCONT));
	ASSERT_EQ(0, reap(first));
	orphan.socket = pair[0];
	must(read(orphan.socket, &orphan.tid, sizeof(orphan.tid)));

	EXPECT_EQ(3, samples_by(&orphan, &event, 3));
	gate = gate_new(&event, &self->maps.arg);
	EXPECT_EQ(0, samples_by(&orphan, &event, 5));
	EXPECT_EQ(5, dropped(gate));
	worker_stop(&orphan);
}

TEST_F(gate, survives_exec)
{
	struct perf_event_attr attr = sampling_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
	struct event event;
	pid_t child;
	int gate;

	/* As perf record has it: only the child's copy is ever enabled. */
	attr.inherit = 1;
	attr.disabled = 1;
	attr.enable_on_exec = 1;
	event = event_open(attr);
	gate = gate_new(&event, &self->maps.arg);
	child = must(fork());
	if (!child) {
		execlp("true", "true", NULL);
		abort();
	}
	ASSERT_EQ(0, reap(child));

	EXPECT_GT(event_count(&event), 0);
	EXPECT_EQ(event_count(&event), dropped(gate));
	EXPECT_EQ(0, event_drain(&event));
}

TEST_HARNESS_MAIN
