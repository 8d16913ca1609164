/* SPDX-License-Identifier: GPL-2.0-only */
/* Events whose overflows a test can count exactly, and tasks that cause them. */
#ifndef SAMPLE_GATE_EVENT_H
#define SAMPLE_GATE_EVENT_H

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "sample_gate_util.h"

#define RING_PAGES 16

struct event {
	int fd;
	struct perf_event_mmap_page *ring;
	size_t ring_size;
	/* What event_drain() has read: records by type, and the last sample. */
	int records[64];
	struct {
		struct perf_event_header header;
		__u64 body[4];
	} sample;
};

/*
 * A breakpoint on one of these overflows once for each call, and for nothing
 * else. Watchpoints would do on hardware, but QEMU misses one in a thousand.
 */
static __attribute_noinline__ void spot(void)
{
	asm volatile("nop" : : : "memory");
}

static __attribute_noinline__ __attribute_used__ void other_spot(void)
{
	asm volatile("nop; nop" : : : "memory");
}

static inline void hit(int times)
{
	while (times--)
		spot();
}

static inline void fault(void)
{
	char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(page);
	__atomic_store_n(page, 1, __ATOMIC_SEQ_CST);
	munmap(page, 1);
}

static inline struct perf_event_attr sampling_attr(__u32 type, __u64 config)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = type,
		.config = config,
		.sample_period = 1,
		.read_format = PERF_FORMAT_LOST,
	};
}

static inline struct perf_event_attr breakpoint_attr(void)
{
	struct perf_event_attr attr = sampling_attr(PERF_TYPE_BREAKPOINT, 0);

	attr.bp_type = HW_BREAKPOINT_X;
	attr.bp_addr = (unsigned long)spot;
	attr.bp_len = sizeof(long);
	attr.exclude_kernel = 1;
	return attr;
}

static inline int sys_perf_event_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group)
{
	return syscall(__NR_perf_event_open, attr, pid, cpu, group, PERF_FLAG_FD_CLOEXEC);
}

static inline struct event event_map(int fd, int pages)
{
	struct event event = { .fd = fd, .ring_size = (pages + 1) * getpagesize() };

	event.ring = mmap(NULL, event.ring_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	must(event.ring);
	return event;
}

/* On the caller's CPU, to which it is pinned: only so can an inherited event be mapped. */
static inline struct event event_open_on(struct perf_event_attr attr, pid_t pid, int group)
{
	return event_map(must(sys_perf_event_open(&attr, pid, sched_getcpu(), group)), RING_PAGES);
}

static inline struct event event_open(struct perf_event_attr attr)
{
	return event_open_on(attr, 0, -1);
}

static inline struct event breakpoint_inherited(void)
{
	struct perf_event_attr attr = breakpoint_attr();

	attr.inherit = 1;
	return event_open(attr);
}

static inline void event_close(struct event *event)
{
	must(munmap(event->ring, event->ring_size));
	must(close(event->fd));
}

static inline void event_ioctl(struct event *event, unsigned long request, unsigned long arg)
{
	must(ioctl(event->fd, request, arg));
}

static inline long event_value(struct event *event, int which)
{
	__u64 values[2];

	must(read(event->fd, values, sizeof(values)));
	return values[which];
}

static inline long event_count(struct event *event)
{
	return event_value(event, 0);
}

static inline long event_lost(struct event *event)
{
	return event_value(event, 1);
}

static inline void ring_copy(struct perf_event_mmap_page *ring, __u64 from, void *to, size_t size)
{
	const char *data = (char *)ring + ring->data_offset;

	for (size_t i = 0; i < size; i++)
		((char *)to)[i] = data[(from + i) % ring->data_size];
}

/* Read the ring, and return how many samples have come since the last call. */
static inline int event_drain(struct event *event)
{
	struct perf_event_mmap_page *ring = event->ring;
	__u64 head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	int before = event->records[PERF_RECORD_SAMPLE];
	struct perf_event_header header;

	for (__u64 tail = ring->data_tail; tail < head; tail += header.size) {
		ring_copy(ring, tail, &header, sizeof(header));
		event->records[header.type]++;
		if (header.type == PERF_RECORD_SAMPLE)
			ring_copy(ring, tail, &event->sample, sizeof(event->sample));
	}
	__atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
	return event->records[PERF_RECORD_SAMPLE] - before;
}

/* The samples that @times hits by the caller leave. */
static inline int samples_of(struct event *event, int times)
{
	hit(times);
	return event_drain(event);
}

/* The id of a tracepoint such as "sched/sched_switch", or -1. */
static inline long tracepoint_id(const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/kernel/tracing/events/%s/id", name);
	return read_number(path);
}

/* The attr.type of a PMU, or -1. */
static inline long pmu_type(const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/bus/event_source/devices/%s/type", name);
	return read_number(path);
}

/* Where @address lies in the file that it is mapped from. */
static inline long file_offset(unsigned long address)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	unsigned long start, end, offset;
	long found = -1;

	if (!maps)
		return -1;
	while (fscanf(maps, "%lx-%lx %*s %lx%*[^\n]", &start, &end, &offset) == 3)
		if (start <= address && address < end)
			found = address - start + offset;
	fclose(maps);
	return found;
}

#define NO_UPROBES "no uprobe events"

/*
 * Overflows when breakpoint_attr() would, and may send signals. On arm64 a
 * handler runs before the step over a breakpoint, which is then hit for ever.
 */
static inline struct perf_event_attr uprobe_attr(void)
{
	struct perf_event_attr attr = sampling_attr(pmu_type("uprobe"), 0);

	attr.uprobe_path = (unsigned long)"/proc/self/exe";
	attr.probe_offset = must(file_offset((unsigned long)spot));
	return attr;
}

/* A task that hits the breakpoint when told to. */
struct worker {
	pid_t tid;
	int socket;
	enum worker_kind {
		CHILD,
		GRANDCHILD,
		THREAD
	} kind;
	pthread_t thread;
};

static inline void *worker_serve(void *arg)
{
	int socket = (long)arg, message = syscall(__NR_gettid);

	for (;;) {
		must(write(socket, &message, sizeof(message)));
		if (!must(read(socket, &message, sizeof(message))))
			break;
		hit(message);
	}
	close(socket);
	return NULL;
}

static inline pid_t worker_fork(int socket, bool twice)
{
	pid_t pid = must(fork());

	if (pid)
		return pid;

	/* A copy of a gate fd would keep the gate shut. */
	must(dup2(socket, 3));
	must(syscall(__NR_close_range, 4, ~0U, 0));
	if (!twice || !must(fork()))
		worker_serve((void *)3L);
	_exit(0);
}

/* A grandchild's parent has exited by the time that this returns. */
static inline struct worker worker_start(enum worker_kind kind)
{
	struct worker worker = { .kind = kind };
	int pair[2];

	must(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair));
	if (kind == THREAD) {
		errno = pthread_create(&worker.thread, NULL, worker_serve, (void *)(long)pair[1]);
		must(errno ? -1 : 0);
	} else if (kind == GRANDCHILD) {
		must(prctl(PR_SET_CHILD_SUBREAPER, 1));
		reap(worker_fork(pair[1], true));
		close(pair[1]);
	} else {
		worker_fork(pair[1], false);
		close(pair[1]);
	}
	worker.socket = pair[0];
	must(read(worker.socket, &worker.tid, sizeof(worker.tid)));
	return worker;
}

static inline void worker_begin(struct worker *worker, int times)
{
	must(write(worker->socket, &times, sizeof(times)));
}

static inline void worker_wait(struct worker *worker)
{
	int times;

	must(read(worker->socket, &times, sizeof(times)));
}

static inline void worker_hit(struct worker *worker, int times)
{
	worker_begin(worker, times);
	worker_wait(worker);
}

/* The samples that @times hits by @worker leave. */
static inline int samples_by(struct worker *worker, struct event *event, int times)
{
	worker_hit(worker, times);
	return event_drain(event);
}

static inline void worker_move(struct worker *worker, int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	must(sched_setaffinity(worker->tid, sizeof(set), &set));
}

static inline void worker_stop(struct worker *worker)
{
	close(worker->socket);
	if (worker->kind == THREAD)
		pthread_join(worker->thread, NULL);
	else
		reap(worker->tid);
}

#endif /* SAMPLE_GATE_EVENT_H */
