// SPDX-License-Identifier: GPL-2.0-only
/* Work for kernel:FUNC. A mark b is made by the kernel, inside readv(2). */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <unistd.h>

#include "ways.h"

#define CROWD 200

struct reader {
	pthread_t thread;
	atomic_int tid;
	int cpu_after;
};

static int ends[2];

static void pin(pid_t tid, int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(tid, sizeof(cpus), &cpus))
		err(1, "cpu %d", cpu);
}

static void *read_one(void *arg)
{
	struct reader *reader = arg;

	mark('a');
	reader->tid = gettid();
	if (readv(ends[0], &(struct iovec){ mark_page('b'), 1 }, 1) != 1)
		err(1, "readv");
	reader->cpu_after = sched_getcpu();
	mark('a');
	return NULL;
}

static bool sleeps_in_readv(pid_t tid)
{
	char text[64];
	bool asleep;
	FILE *file;

	snprintf(text, sizeof(text), "/proc/self/task/%d/syscall", tid);
	file = fopen(text, "re");
	if (!file)
		err(1, "%s", text);
	asleep = fgets(text, sizeof(text), file) && strtol(text, NULL, 10) == SYS_readv;
	fclose(file);
	return asleep;
}

/* All fall asleep on CPU 0, and wake on CPU 1. */
static void sleep_and_move(unsigned int count)
{
	static struct reader readers[CROWD];
	static const char bytes[CROWD];

	if (pipe(ends))
		err(1, "pipe");
	pin(0, 0);
	for (unsigned int i = 0; i < count; i++) {
		readers[i].tid = 0;
		if (pthread_create(&readers[i].thread, NULL, read_one, &readers[i]))
			errx(1, "cannot start a thread");
	}
	for (unsigned int i = 0; i < count; i++) {
		while (!readers[i].tid || !sleeps_in_readv(readers[i].tid))
			usleep(1000);
		pin(readers[i].tid, 1);
	}
	mark('a');
	if (write(ends[1], bytes, count) != count)
		err(1, "write");
	for (unsigned int i = 0; i < count; i++) {
		pthread_join(readers[i].thread, NULL);
		if (readers[i].cpu_after != 1)
			errx(1, "a thread did not move");
	}
}

KIND(sleeper)
{
	sleep_and_move(1);
}

KIND(crowd)
{
	sleep_and_move(CROWD);
}

/* Each getitimer() calls ktime_get(), and so does each timer interrupt. */
KIND(clock_reader)
{
	struct itimerval timer = { .it_value.tv_sec = 3600 };

	setitimer(ITIMER_REAL, &timer, NULL);
	for (int i = 0; i < 100; i++) {
		for (int j = 0; j < 50; j++)
			getitimer(ITIMER_REAL, &timer);
		mark('a');
	}
}
