// SPDX-License-Identifier: GPL-2.0-only
/* What raises the overflows. It is forked before any bind, so that it holds no gate fd. */
#include "stress.h"

#define NR_WORKERS 3
#define BURST 20

struct control {
	long progress;
	bool stop;
};

static struct control *shared;

static enum source source;
static enum upheaval upheaval;
static int task_map, zero;
static pid_t load;
static char watched;

struct perf_event_attr source_attr(enum source of)
{
	struct perf_event_attr attr = breakpoint_attr();

	switch (of) {
	case BREAKPOINT:
		break;
	case PAGE_FAULT:
		return sampling_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
	case TIMER_TRACEPOINT:
		return sampling_attr(PERF_TYPE_TRACEPOINT,
				     must(tracepoint_id("irq_vectors/local_timer_entry")));
	case CPU_CLOCK:
		attr = sampling_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
		attr.sample_period = 3000000;
		break;
	case KERNEL_WATCHPOINT:
		/* x86 takes a watchpoint that the kernel hits as it takes an NMI. */
		attr.bp_type = HW_BREAKPOINT_W;
		attr.bp_addr = (unsigned long)&watched;
		attr.bp_len = HW_BREAKPOINT_LEN_1;
		attr.exclude_kernel = 0;
		break;
	}
	return attr;
}

static void provoke(void)
{
	for (int i = 0; i < BURST; i++) {
		if (source == BREAKPOINT)
			hit(1);
		else if (source == KERNEL_WATCHPOINT)
			must(read(zero, &watched, 1));
		else
			fault();
	}
}

static bool stopped(void)
{
	return __atomic_load_n(&shared->stop, __ATOMIC_RELAXED);
}

static void *touch_page(void *unused)
{
	fault();
	return unused;
}

static pthread_t thread_start(void *(*function)(void *))
{
	pthread_t thread;

	check(!pthread_create(&thread, NULL, function, NULL), "cannot start a thread");
	return thread;
}

/* A child that exits, execs, or leaves a thread or a child of its own to race with that. */
static void breed(void)
{
	int fate = below(6);
	pid_t pid = must(fork());

	if (!pid) {
		set_thread_word(task_map, gettid(), 1);
		if (fate / 2 == 1)
			thread_start(touch_page);
		else if (fate / 2 == 2)
			must(fork());
		fault();
		if (fate % 2)
			must(execl("/proc/self/exe", "stress", EXEC_ARGUMENT, NULL));
		_exit(0);
	}
	check(!reap(pid), "a child of the storm failed");
}

static void *work(void *unused)
{
	while (!stopped()) {
		/* The gate walks this storage while it comes and goes. */
		set_thread_word(task_map, gettid(), below(3) - 1);
		if (upheaval == STORM)
			breed();
		else
			provoke();
		if (below(2))
			task_elem(BPF_MAP_DELETE_ELEM, task_map, gettid(), NULL);
		if (upheaval != HOTPLUG)
			count(STEPS, 1);
		__atomic_add_fetch(&shared->progress, 1, __ATOMIC_RELAXED);
	}
	return unused;
}

static void replug(void)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%ld/online",
		 1 + below(nr_cpus - 1));
	write_file(path, "0");
	write_file(path, "1");
	count(STEPS, 1);
}

static void load_run(void)
{
	pthread_t workers[NR_WORKERS];

	must(prctl(PR_SET_PDEATHSIG, SIGKILL));
	must(prctl(PR_SET_CHILD_SUBREAPER, 1));
	zero = must(open("/dev/zero", O_RDONLY));
	for (int i = 0; i < NR_WORKERS; i++)
		workers[i] = thread_start(work);
	while (upheaval == HOTPLUG && !stopped())
		replug();
	for (int i = 0; i < NR_WORKERS; i++)
		pthread_join(workers[i], NULL);
	for (int status; wait(&status) > 0;)
		check(!status, "an orphan of the storm failed");
}

void load_start(enum source of, enum upheaval with, int map)
{
	source = of;
	upheaval = with;
	task_map = map;
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	must(shared);
	load = must(fork());
	if (!load) {
		load_run();
		_exit(0);
	}
}

/* It advances once every worker could have finished a step, and one more. */
long load_progress(void)
{
	return __atomic_load_n(&shared->progress, __ATOMIC_RELAXED) / (NR_WORKERS + 1);
}

void load_stop(void)
{
	__atomic_store_n(&shared->stop, true, __ATOMIC_RELAXED);
	check(!reap(load), "the load failed");
}
