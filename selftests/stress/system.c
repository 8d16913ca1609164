// SPDX-License-Identifier: GPL-2.0-only
/* The guest's settings, and what its kernel has to say about warnings and leaks. */
#include "stress.h"

#include <stdarg.h>
#include <time.h>

#define DEBUGFS "/sys/kernel/debug/"
#define TAINT_BAD_PAGE (1 << 5)
#define TAINT_DIE (1 << 7)
#define TAINT_WARN (1 << 9)
/* kmemleak reports no younger object. */
#define KMEMLEAK_MIN_AGE 5

int nr_cpus;

void fail(const char *format, ...)
{
	char message[256];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	fprintf(stderr, "stress: %s\n", message);
	_exit(1);
}

double now(void)
{
	struct timespec time;

	must(clock_gettime(CLOCK_MONOTONIC, &time));
	return time.tv_sec + time.tv_nsec / 1e9;
}

void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	check(fd >= 0 && write(fd, text, strlen(text)) >= 0, "cannot write %s to %s: %m", text,
	      path);
	close(fd);
}

void system_prepare(void)
{
	nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	check(nr_cpus <= MAX_CPUS, "the guest may have at most %d CPUs", MAX_CPUS);
	write_file(DEBUGFS "kmemleak", "scan=off");
	write_file(DEBUGFS "failslab/ignore-gfp-wait", "N");
	write_file(DEBUGFS "failslab/task-filter", "Y");
	write_file(DEBUGFS "failslab/times", "-1");
	write_file(DEBUGFS "failslab/probability", "20");
	write_file(DEBUGFS "failslab/verbose", "0");
	write_file(DEBUGFS "fail_usercopy/verbose", "0");
	/* Low enough to reach under emulation. A period of 1 is never throttled. */
	write_file("/proc/sys/kernel/perf_event_max_sample_rate", "500");
	write_file("/sys/kernel/rcu_expedited", "1");
}

/* The runner reads the console too. This ends the run at the round that is to blame. */
void check_no_warning(void)
{
	long taint = must(read_number("/proc/sys/kernel/tainted"));
	FILE *stats = fopen("/proc/lockdep_stats", "re");
	char line[128];
	int on = 0;

	check(!(taint & (TAINT_BAD_PAGE | TAINT_DIE | TAINT_WARN)), "the kernel has warned");
	check(stats, "the kernel has no lockdep");
	while (fgets(line, sizeof(line), stats) && sscanf(line, " debug_locks: %d", &on) != 1)
		;
	fclose(stats);
	check(on, "lockdep has turned itself off");
}

static __u32 first_map(void)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	if (!sys_bpf(BPF_MAP_GET_NEXT_ID, &attr))
		return attr.next_id;
	check(errno == ENOENT, "cannot list the maps: %m");
	return 0;
}

void check_no_leak(void)
{
	char text[4096];
	ssize_t size;
	int fd;

	for (__u32 id = first_map(); id; id = first_map())
		check(map_released(id), "map %u is left over", id);

	/* The first scan only takes an object's checksum. */
	sleep(KMEMLEAK_MIN_AGE + 1);
	write_file(DEBUGFS "kmemleak", "scan");
	write_file(DEBUGFS "kmemleak", "scan");
	fd = must(open(DEBUGFS "kmemleak", O_RDONLY));
	size = must(read(fd, text, sizeof(text)));
	close(fd);
	fwrite(text, 1, size, stderr);
	check(!size, "kmemleak reports a leak");
}
