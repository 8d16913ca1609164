// SPDX-License-Identifier: GPL-2.0-only
/* Every kind of overflow obeys both words: in task, interrupt and NMI context. */
#define _GNU_SOURCE
#include <sys/utsname.h>

#include "sample_gate.h"

/* Set the words in each way that matters. @provoke causes at least one overflow. */
static void check_source(struct __test_metadata *_metadata, struct maps *maps, struct event *event,
			 void (*provoke)(void))
{
	static const __s32 steps[][2] = { { 1, 0 }, { 1, -1 }, { 0, 1 }, { 0, 0 } };
	int gate = gate_new(event, &maps->arg);

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		bool shut = steps[i][0] + steps[i][1] > 0;
		long before = dropped(gate), count;

		set_word(maps, steps[i][0]);
		set_thread_word(maps->arg.task_map_fd, gettid(), steps[i][1]);
		event_ioctl(event, PERF_EVENT_IOC_RESET, 0);
		event_ioctl(event, PERF_EVENT_IOC_ENABLE, 0);
		for (int j = 0; j < 10; j++)
			provoke();
		event_ioctl(event, PERF_EVENT_IOC_DISABLE, 0);

		count = event_count(event);
		EXPECT_GE(count, 10);
		EXPECT_EQ(shut ? 0 : count, event_drain(event));
		EXPECT_EQ(shut ? count : 0, dropped(gate) - before);
	}
}

static struct event open_disabled(struct perf_event_attr attr)
{
	attr.disabled = 1;
	return event_open(attr);
}

TEST_F(gate, page_fault)
{
	struct perf_event_attr attr = sampling_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
	struct event event;

	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN;
	event = open_disabled(attr);
	check_source(_metadata, &self->maps, &event, fault);
}

static char watched;

/* Twice, since an emulator may miss one. */
static void store_from_kernel(void)
{
	int fd = must(open("/dev/zero", O_RDONLY));

	must(read(fd, &watched, 1));
	must(read(fd, &watched, 1));
	close(fd);
}

/* x86 takes a watchpoint that the kernel hits as it takes an NMI. */
TEST_F(gate, nmi)
{
	struct perf_event_attr attr = breakpoint_attr();
	struct utsname system;
	struct event event;

	must(uname(&system));
	if (strcmp(system.machine, "x86_64") != 0)
		SKIP(return, "only x86 reports the kernel's hits of a user's watchpoint");

	attr.bp_type = HW_BREAKPOINT_W;
	attr.bp_addr = (unsigned long)&watched;
	attr.bp_len = HW_BREAKPOINT_LEN_1;
	attr.exclude_kernel = 0;
	event = open_disabled(attr);
	check_source(_metadata, &self->maps, &event, store_from_kernel);
	EXPECT_EQ(PERF_RECORD_MISC_KERNEL,
		  event.sample.header.misc & PERF_RECORD_MISC_CPUMODE_MASK);
}

/* A clock counts nanoseconds and not overflows, so wait for those of one kind. */
TEST_F(gate, timer_interrupt)
{
	struct perf_event_attr attr = sampling_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	struct event event;
	int gate, samples = 0;
	long drops;

	attr.sample_period = 1000000;
	event = open_disabled(attr);
	gate = gate_new(&event, &self->maps.arg);
	event_ioctl(&event, PERF_EVENT_IOC_ENABLE, 0);
	while (dropped(gate) < 10)
		;
	EXPECT_EQ(0, event_drain(&event));

	set_thread_word(self->maps.arg.task_map_fd, gettid(), -1);
	drops = dropped(gate);
	while (samples < 10) {
		samples += event_drain(&event);
		ASSERT_EQ(drops, dropped(gate));
	}
}

static void call_getpgid(void)
{
	getpgid(0);
	getpgid(1);
}

TEST_F(gate, tracepoint)
{
	long id = tracepoint_id("syscalls/sys_enter_getpgid");
	struct event event;

	if (id < 0)
		SKIP(return, "no system call tracepoints in /sys/kernel/tracing");

	event = open_disabled(sampling_attr(PERF_TYPE_TRACEPOINT, id));
	check_source(_metadata, &self->maps, &event, call_getpgid);
	EXPECT_EQ(20, event_count(&event));
}

TEST_F(gate, tracepoint_with_a_filter)
{
	long id = tracepoint_id("syscalls/sys_enter_getpgid");
	struct event event;

	if (id < 0)
		SKIP(return, "no system call tracepoints in /sys/kernel/tracing");

	event = open_disabled(sampling_attr(PERF_TYPE_TRACEPOINT, id));
	event_ioctl(&event, PERF_EVENT_IOC_SET_FILTER, (unsigned long)"pid == 1");
	check_source(_metadata, &self->maps, &event, call_getpgid);
	EXPECT_EQ(10, event_count(&event));
}

static void call_pidfd_open(void)
{
	close(must(syscall(__NR_pidfd_open, getpid(), 0)));
}

TEST_F(gate, kprobe)
{
	long type = pmu_type("kprobe");
	struct perf_event_attr attr = sampling_attr(type, 0);
	struct event event;

	if (type < 0)
		SKIP(return, "no kprobe events");

	attr.kprobe_func = (unsigned long)"pidfd_prepare";
	event = open_disabled(attr);
	check_source(_metadata, &self->maps, &event, call_pidfd_open);
	EXPECT_EQ(10, event_count(&event));
}

TEST_F(gate, uprobe)
{
	struct event event;

	if (pmu_type("uprobe") < 0)
		SKIP(return, NO_UPROBES);

	event = open_disabled(uprobe_attr());
	check_source(_metadata, &self->maps, &event, spot);
	EXPECT_EQ(10, event_count(&event));
}

TEST_F(gate, backward_ring)
{
	struct perf_event_attr attr = breakpoint_attr();
	struct event event;
	int gate;

	attr.write_backward = 1;
	event = event_open(attr);
	gate = gate_new(&event, &self->maps.arg);
	hit(3);
	set_word(&self->maps, 0);
	hit(5);
	EXPECT_EQ(5 * sizeof(struct perf_event_header), -event.ring->data_head);
	EXPECT_EQ(3, dropped(gate));
}

TEST_HARNESS_MAIN
