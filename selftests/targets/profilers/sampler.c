// SPDX-License-Identifier: GPL-2.0-only
/*
 * A profiler that takes orders, one a line on stdin, and answers each on stdout.
 * It samples every page fault, and counts the actor's marks. See the table of orders.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "include/perfgate.h"

#define PAGE 4096UL
#define DATA_SIZE (16 * PAGE)
#define MAX_EVENTS 16384
#define LABEL_SHIFT 36
#define FIRST_LABEL 0x1aUL
#define DEFER_CALLCHAIN_BIT 38
#define NR_LABELS 6
#define MARKS ((char *)0x1a000000000UL)
#define PAGE_OF(label) (MARKS + ((unsigned long)((label) - 'a') << LABEL_SHIFT))

static struct event {
	int fd;
	struct perf_event_mmap_page *ring;
} events[MAX_EVENTS];
static int nr_events;
static atomic_int signals;
static sem_t go, done;

static struct event *newest(void)
{
	if (!nr_events)
		errx(1, "no event is open");
	return &events[nr_events - 1];
}

static void on_signal(int signo)
{
	signals++;
}

/* As a profiler that counts in a map would, it lets nothing through. */
static void attach_program(int event)
{
	struct bpf_insn code[] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K },
				   { .code = BPF_JMP | BPF_EXIT } };
	static union bpf_attr attr;
	int program;

	attr.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	attr.insns = (unsigned long)code;
	attr.insn_cnt = 2;
	attr.license = (unsigned long)"GPL";
	program = (int)syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
	if (ioctl(event, PERF_EVENT_IOC_SET_BPF, program))
		err(1, "attaching a program");
	close(program);
}

/* The headers may be older than the flag. */
static void defer_stacks(struct perf_event_attr *attr)
{
	unsigned char *flags = (unsigned char *)&attr->read_format + sizeof(attr->read_format);

	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	flags[DEFER_CALLCHAIN_BIT / 8] |= 1 << DEFER_CALLCHAIN_BIT % 8;
}

static void do_open(const char *words)
{
	bool trap = strstr(words, "sigtrap"), inherit = strstr(words, "inherit");
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period = !strstr(words, "counting"),
		.sample_type = PERF_SAMPLE_ADDR | (strstr(words, "read") ? PERF_SAMPLE_READ : 0),
		.disabled = !!strstr(words, "disabled"),
		.inherit = inherit,
		.sigtrap = trap,
		.remove_on_exec = trap,
		.exclude_kernel = !strstr(words, "kernel"),
	};
	pid_t tid = (pid_t)strtol(words, NULL, 10);
	struct event *event = &events[nr_events];

	if (strstr(words, "defer"))
		defer_stacks(&attr);
	if (nr_events++ == MAX_EVENTS)
		errx(1, "too many events");
	/* The kernel maps an inherited event only if it keeps to one CPU. */
	*event = (struct event){ .fd = (int)syscall(SYS_perf_event_open, &attr, tid,
						    inherit || tid < 0 ? 0 : -1, -1, 0) };
	if (event->fd < 0)
		err(1, "perf_event_open");
	if (strstr(words, "program")) {
		attach_program(event->fd);
		return;
	}
	event->ring =
		mmap(NULL, PAGE + DATA_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, event->fd, 0);
	if (event->ring == MAP_FAILED)
		err(1, "mmap");
}

static void do_many(const char *words)
{
	char *rest;

	for (long left = strtol(words, &rest, 10); left > 0; left--)
		do_open(rest);
}

static void do_sigio(const char *words)
{
	if (fcntl(newest()->fd, F_SETOWN, getpid()) || fcntl(newest()->fd, F_SETFL, O_ASYNC))
		err(1, "fcntl");
}

static void do_limit(const char *words)
{
	if (ioctl(newest()->fd, PERF_EVENT_IOC_REFRESH, strtol(words, NULL, 10)))
		err(1, "refresh");
}

static void do_enable(const char *words)
{
	if (ioctl(newest()->fd, PERF_EVENT_IOC_ENABLE, 0))
		err(1, "enable");
}

static void do_dup(const char *words)
{
	if (dup(newest()->fd) < 0)
		err(1, "dup");
}

static void do_hide(const char *words)
{
	close(newest()->fd);
	newest()->fd = -1;
}

static void do_close(const char *words)
{
	if (newest()->ring)
		munmap(newest()->ring, PAGE + DATA_SIZE);
	do_hide(words);
	nr_events--;
}

static void do_clear(const char *words)
{
	while (nr_events)
		do_close(words);
}

static void drain(struct perf_event_mmap_page *ring, int *marks)
{
	__u64 head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE), tail = ring->data_tail;
	const char *data = (char *)ring + PAGE;

	while (tail < head) {
		const struct perf_event_header *header = (const void *)(data + tail % DATA_SIZE);
		__u64 address = *(const __u64 *)(data + (tail + sizeof(*header)) % DATA_SIZE);
		__u64 label = (address >> LABEL_SHIFT) - FIRST_LABEL;

		if (header->type == PERF_RECORD_SAMPLE && label < NR_LABELS)
			marks[label]++;
		tail += header->size;
	}
	__atomic_store_n(&ring->data_tail, tail, __ATOMIC_RELEASE);
}

static void do_marks(const char *words)
{
	int marks[NR_LABELS] = {};

	for (int i = 0; i < nr_events; i++)
		if (events[i].ring)
			drain(events[i].ring, marks);
	for (int label = 0; label < NR_LABELS; label++)
		if (marks[label])
			printf("%c=%d ", 'a' + label, marks[label]);
}

static void mark(char label, long count)
{
	while (count--) {
		__atomic_store_n(PAGE_OF(label), 1, __ATOMIC_RELAXED);
		madvise(PAGE_OF(label), PAGE, MADV_DONTNEED);
	}
}

static void own_work(long count)
{
	perfgate_begin();
	mark('b', count);
	perfgate_end();
}

static void do_work(const char *words)
{
	long count = strtol(words, NULL, 10);
	int before = signals;

	mark('a', count);
	own_work(count);
	printf("%d", signals - before);
}

static void *helper(void *unused)
{
	while (!sem_wait(&go)) {
		own_work(1);
		sem_post(&done);
	}
	return NULL;
}

static void do_delegate(const char *words)
{
	sem_post(&go);
	sem_wait(&done);
}

static void do_retire(const char *words)
{
	puts("");
	fflush(stdout);
	syscall(SYS_exit, 0);
}

static void do_become(const char *words)
{
	execl("/bin/sh", "sh", "-c", words, NULL);
	err(1, "sh");
}

static const struct order {
	const char *name;
	void (*obey)(const char *words);
} orders[] = {
	/* open TID [inherit read sigtrap program counting disabled kernel defer]; -1 is all on CPU 0 */
	{ "open", do_open },
	{ "many", do_many }, /* many N TID ...: open so many */
	{ "sigio", do_sigio }, /* this and the next five are about the newest event */
	{ "limit", do_limit },
	{ "enable", do_enable },
	{ "dup", do_dup },
	{ "hide", do_hide }, /* close its descriptor, and keep its mapping */
	{ "close", do_close },
	{ "clear", do_clear }, /* close them all */
	{ "marks", do_marks }, /* answer with those sampled since the last time, as "a=1 b=2" */
	{ "work", do_work }, /* N marks a, and N marks b in own_work(); answer with the signals */
	{ "delegate", do_delegate }, /* have a second thread call own_work() */
	{ "retire", do_retire }, /* end the main thread alone */
	{ "become", do_become }, /* a shell command, which inherits the events */
	{ NULL, NULL },
};

int main(void)
{
	pthread_t thread;
	char line[256];

	for (int label = 'a'; label <= 'b'; label++)
		if (mmap(PAGE_OF(label), PAGE, PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED)
			err(1, "mmap");
	sem_init(&go, false, 0);
	sem_init(&done, false, 0);
	if (pthread_create(&thread, NULL, helper, NULL))
		errx(1, "cannot start a thread");
	signal(SIGIO, on_signal);
	signal(SIGTRAP, on_signal);
	while (fgets(line, sizeof(line), stdin) && strcmp(line, "end\n") != 0) {
		const struct order *order = orders;

		while (order->name && strncmp(line, order->name, strlen(order->name)) != 0)
			order++;
		if (!order->name)
			errx(1, "no order '%s'", line);
		order->obey(line + strlen(order->name));
		puts("");
		fflush(stdout);
	}
	return 0;
}
