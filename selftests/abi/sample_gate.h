/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The fixture of the sample gate tests, which check
 * Documentation/userspace-api/perf_sample_gate.rst.
 */
#ifndef SAMPLE_GATE_H
#define SAMPLE_GATE_H

#include "../kselftest_harness.h"
#include "sample_gate_bpf.h"
#include "sample_gate_event.h"

#ifndef sample_gate_ioctl
#define sample_gate_ioctl(event_fd, arg) ioctl(event_fd, PERF_EVENT_IOC_SET_SAMPLE_GATE, arg)
#endif

/* The only way that a test binds. Returns the gate fd or a negative errno. */
static inline int gate_bind(int event_fd, const struct perf_event_sample_gate *arg)
{
	int fd = sample_gate_ioctl(event_fd, arg);

	return fd < 0 ? -errno : fd;
}

static inline int gate_new(struct event *event, const struct perf_event_sample_gate *arg)
{
	int fd = gate_bind(event->fd, arg);

	errno = -fd;
	return must(fd < 0 ? -1 : fd);
}

/* Returns 0 or a negative errno. */
static inline int gate_share(int event_fd, int gate_fd)
{
	struct perf_event_sample_gate arg = {
		.map_fd = gate_fd,
		.task_map_fd = -1,
		.flags = PERF_SAMPLE_GATE_SHARE,
	};

	return gate_bind(event_fd, &arg);
}

static inline long dropped(int gate_fd)
{
	__u64 count;

	must(read(gate_fd, &count, sizeof(count)));
	return count;
}

/* Why the tests cannot run, or NULL. It touches only the calling process. */
static inline const char *gate_missing(void)
{
	struct perf_event_sample_gate arg = { .map_fd = -1, .task_map_fd = -1 };
	struct perf_event_attr attr = breakpoint_attr();
	int fd, err;

	fd = sys_perf_event_open(&attr, 0, -1, -1);
	if (fd < 0)
		return "cannot open a breakpoint";
	err = gate_bind(fd, &arg);
	close(fd);
	if (err == -ENOTTY)
		return "the kernel has no sample gates";

	return geteuid() ? "must be run as root" : NULL;
}

/* An array's values lie 8 bytes apart. */
struct word {
	__s32 value;
	__s32 padding;
};

#define NR_WORDS 4

/* A mapped array whose first word is 1, an empty task map, and a binding of the two. */
struct maps {
	struct perf_event_sample_gate arg;
	struct word *words;
};

static inline struct maps maps_new(void)
{
	struct maps maps = {
		.arg.map_fd = array_new(VALUE_INT, NR_WORDS, BPF_F_MMAPABLE),
		.arg.task_map_fd = task_map_new(VALUE_INT, 0),
	};

	maps.words =
		mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, maps.arg.map_fd, 0);
	must(maps.words);
	/* A child's copy of the mapping would hold the array. */
	must(madvise(maps.words, getpagesize(), MADV_DONTFORK));
	maps.words[0].value = 1;
	return maps;
}

static inline void maps_close_array(struct maps *maps)
{
	must(munmap(maps->words, getpagesize()));
	must(close(maps->arg.map_fd));
}

static inline void set_word(struct maps *maps, __s32 value)
{
	__atomic_store_n(&maps->words[0].value, value, __ATOMIC_SEQ_CST);
}

FIXTURE(gate)
{
	struct maps maps;
	/* The test is pinned to one CPU. This is another, if it may use two. */
	int other_cpu;
};

FIXTURE_SETUP(gate)
{
	const char *missing = gate_missing();
	int cpu = sched_getcpu();

	if (missing)
		SKIP(return, "%s", missing);

	self->other_cpu = cpu_other_than(cpu);
	pin_to(cpu);
	self->maps = maps_new();
}

/* Each test is a process, whose exit closes everything. */
FIXTURE_TEARDOWN(gate)
{
}

#endif /* SAMPLE_GATE_H */
