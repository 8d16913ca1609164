/* SPDX-License-Identifier: GPL-2.0-only */
/* Scaffolding for the sample gate tests that knows nothing of perf or BPF. */
#ifndef SAMPLE_GATE_UTIL_H
#define SAMPLE_GATE_UTIL_H

#include <errno.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static inline long __must(long ret, const char *call, const char *file, int line)
{
	if (ret == -1) {
		fprintf(stderr, "# %s:%d: %s: %s\n", file, line, call, strerror(errno));
		abort();
	}
	return ret;
}

/* For a step that is not under test. Unlike ASSERT_*(), it works in any helper or thread. */
#define must(call) __must((long)(call), #call, __FILE__, __LINE__)

static inline void pin_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	must(sched_setaffinity(0, sizeof(set), &set));
}

/* A CPU that the caller may use, other than @cpu; @cpu if there is none. */
static inline int cpu_other_than(int cpu)
{
	cpu_set_t set;

	must(sched_getaffinity(0, sizeof(set), &set));
	for (int other = 0; other < CPU_SETSIZE; other++)
		if (other != cpu && CPU_ISSET(other, &set))
			return other;
	return cpu;
}

static inline void wait_grace_period(void)
{
	must(syscall(__NR_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0));
}

static inline int next_fd(void)
{
	int fd = must(dup(STDERR_FILENO));

	close(fd);
	return fd;
}

/* The wait status of @pid. */
static inline int reap(pid_t pid)
{
	int status;

	must(waitpid(pid, &status, 0));
	return status;
}

/* The number that the file @path starts with, or -1. */
static inline long read_number(const char *path)
{
	FILE *file = fopen(path, "re");
	long number;

	if (!file)
		return -1;
	if (fscanf(file, "%ld", &number) != 1)
		number = -1;
	fclose(file);
	return number;
}

#endif /* SAMPLE_GATE_UTIL_H */
