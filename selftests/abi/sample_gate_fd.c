// SPDX-License-Identifier: GPL-2.0-only
/* The gate descriptor, and the lifetimes of gate, event and maps. */
#define _GNU_SOURCE
#include <signal.h>

#include "sample_gate.h"

TEST_F(gate, is_close_on_exec)
{
	struct event event = event_open(breakpoint_attr());

	EXPECT_EQ(FD_CLOEXEC, fcntl(gate_new(&event, &self->maps.arg), F_GETFD));
}

TEST_F(gate, each_read_gives_the_total)
{
	struct event event = event_open(breakpoint_attr());
	int gate = gate_new(&event, &self->maps.arg);
	__u64 buffer[2] = { -1, 99 };

	hit(3);
	EXPECT_EQ(8, read(gate, buffer, sizeof(buffer)));
	EXPECT_EQ(3, buffer[0]);
	EXPECT_EQ(99, buffer[1]);
	EXPECT_EQ(3, dropped(gate));
	hit(2);
	EXPECT_EQ(5, dropped(gate));
}

TEST_F(gate, bad_buffers_are_refused)
{
	void *no_access = mmap(NULL, 8, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct event event = event_open(breakpoint_attr());
	int gate = gate_new(&event, &self->maps.arg);
	__u64 count = 0;

	hit(3);
	for (size_t size = 0; size < sizeof(count); size++) {
		EXPECT_EQ(-1, read(gate, &count, size));
		EXPECT_EQ(EINVAL, errno);
	}
	EXPECT_EQ(-1, read(gate, no_access, sizeof(count)));
	EXPECT_EQ(EFAULT, errno);
	EXPECT_EQ(-1, write(gate, &count, sizeof(count)));
	EXPECT_EQ(3, dropped(gate));
}

TEST_F(gate, closing_the_last_copy_opens_it)
{
	struct event event = event_open(breakpoint_attr());
	int gate = gate_new(&event, &self->maps.arg);
	int copy = must(dup(gate));

	close(gate);
	EXPECT_EQ(0, samples_of(&event, 3));
	EXPECT_EQ(-EEXIST, gate_bind(event.fd, &self->maps.arg));
	EXPECT_EQ(3, dropped(copy));

	set_thread_word(self->maps.arg.task_map_fd, gettid(), 1);
	close(copy);
	EXPECT_EQ(5, samples_of(&event, 5));
}

TEST_F(gate, death_of_the_controller_opens_it)
{
	struct event event = event_open(breakpoint_attr());
	pid_t controller = must(fork());

	if (!controller) {
		gate_new(&event, &self->maps.arg);
		raise(SIGSTOP);
		abort();
	}
	must(waitpid(controller, NULL, WUNTRACED));
	EXPECT_EQ(0, samples_of(&event, 3));

	must(kill(controller, SIGKILL));
	reap(controller);
	EXPECT_EQ(5, samples_of(&event, 5));
}

TEST_F(gate, next_gate_counts_from_zero)
{
	struct event event = event_open(breakpoint_attr());

	for (int round = 1; round <= 10; round++) {
		int gate = gate_bind(event.fd, &self->maps.arg);

		ASSERT_GE(gate, 0);
		EXPECT_EQ(0, samples_of(&event, round));
		EXPECT_EQ(round, dropped(gate));
		close(gate);
	}
}

TEST_F(gate, closing_releases_the_maps)
{
	__u32 array_id = object_id(self->maps.arg.map_fd);
	__u32 task_id = object_id(self->maps.arg.task_map_fd);
	struct event event = breakpoint_inherited();
	int gate = gate_new(&event, &self->maps.arg);
	struct worker child;

	maps_close_array(&self->maps);
	close(self->maps.arg.task_map_fd);
	child = worker_start(CHILD);
	close(gate);

	/* Though both events live on. */
	EXPECT_TRUE(map_released(array_id));
	EXPECT_TRUE(map_released(task_id));
	EXPECT_EQ(3, samples_of(&event, 3));
	EXPECT_EQ(5, samples_by(&child, &event, 5));
	worker_stop(&child);
}

TEST_F(gate, does_not_keep_the_event)
{
	struct event event = event_open(breakpoint_attr());
	int gate = gate_new(&event, &self->maps.arg);
	/* An event holds its filter until it is freed. */
	int filter = adder_new(array_new(VALUE_INT, 1, 0), 1, true);
	__u32 filter_id = object_id(filter);

	event_ioctl(&event, PERF_EVENT_IOC_SET_BPF, filter);
	close(filter);
	hit(3);
	event_close(&event);
	EXPECT_TRUE(object_released(BPF_PROG_GET_FD_BY_ID, filter_id));

	hit(5);
	EXPECT_EQ(3, dropped(gate));
}

TEST_F(gate, ioctls_change_neither_gate_nor_count)
{
	static const __u64 period = 1;
	const struct {
		unsigned long request, arg;
		int drops;
	} steps[] = {
		{ PERF_EVENT_IOC_RESET, 0, 3 },
		{ PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP, 3 },
		{ PERF_EVENT_IOC_DISABLE, 0, 0 },
		{ PERF_EVENT_IOC_ENABLE, 0, 3 },
		{ PERF_EVENT_IOC_DISABLE, PERF_IOC_FLAG_GROUP, 0 },
		{ PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP, 3 },
		{ PERF_EVENT_IOC_PERIOD, (unsigned long)&period, 3 },
		{ PERF_EVENT_IOC_REFRESH, 100, 3 },
	};
	struct event event = event_open(breakpoint_attr());
	int gate = gate_new(&event, &self->maps.arg);
	long drops = 3;

	hit(3);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		event_ioctl(&event, steps[i].request, steps[i].arg);
		EXPECT_EQ(drops, dropped(gate));
		EXPECT_EQ(1, self->maps.words[0].value);
		EXPECT_EQ(0, samples_of(&event, 3));
		drops += steps[i].drops;
		ASSERT_EQ(drops, dropped(gate))
		{
			TH_LOG("after step %zu", i);
		}
	}
	set_word(&self->maps, 0);
	EXPECT_EQ(5, samples_of(&event, 5));
}

enum part {
	EVENT,
	GATE,
	ARRAY,
	TASK_MAP,
	WORKER,
	NR_PARTS
};

#define NR_ORDERS (5 * 4 * 3 * 2)

/* Take the next part out of @left, by the next factorial digit of @order. */
static enum part next_part(int *order, unsigned int *left)
{
	int choices = __builtin_popcount(*left), skip = *order % choices;
	enum part part = 0;

	*order /= choices;
	while (!(*left & 1 << part) || skip--)
		part++;
	*left &= ~(1 << part);
	return part;
}

static void close_in_order(struct __test_metadata *_metadata, int order, __u32 *map_ids)
{
	unsigned int left = (1 << NR_PARTS) - 1;
	struct event event = breakpoint_inherited();
	struct worker child = worker_start(CHILD);
	struct maps maps = maps_new();
	int gate = gate_new(&event, &maps.arg);
	long drops = 0;

	map_ids[0] = object_id(maps.arg.map_fd);
	map_ids[1] = object_id(maps.arg.task_map_fd);
	set_thread_word(maps.arg.task_map_fd, child.tid, 1);

	while (left) {
		int hits = 1;

		switch (next_part(&order, &left)) {
		case EVENT:
			event_close(&event);
			break;
		case GATE:
			close(gate);
			break;
		case ARRAY:
			maps_close_array(&maps);
			break;
		case TASK_MAP:
			close(maps.arg.task_map_fd);
			break;
		default:
			worker_stop(&child);
		}

		hit(1);
		if (left & 1 << WORKER) {
			worker_hit(&child, 2);
			hits += 2;
		}
		if (left & 1 << EVENT) {
			ASSERT_EQ(left & 1 << GATE ? 0 : hits, event_drain(&event));
			drops += hits;
		}
		if (!(left & 1 << GATE))
			continue;
		ASSERT_EQ(drops, dropped(gate));
	}
}

TEST_F_TIMEOUT(gate, closing_in_every_order, 120)
{
	__u32 map_ids[NR_ORDERS][2];

	for (int order = 0; order < NR_ORDERS; order++)
		close_in_order(_metadata, order, map_ids[order]);

	for (int order = 0; order < NR_ORDERS; order++) {
		ASSERT_TRUE(map_released(map_ids[order][0]));
		ASSERT_TRUE(map_released(map_ids[order][1]));
	}
}

TEST_HARNESS_MAIN
