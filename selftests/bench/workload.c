// SPDX-License-Identifier: GPL-2.0-only
/*
 * The program that the benchmarks record. It says "ready", and answers each line of its input,
 * a verb and up to three numbers, with one line. So no timing takes in the recorder's start.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "icount.h"
#include "include/perfgate.h"
#include "util/perf_event.h"
#include "workload.h"

#define MAX_EVENTS 64
#define THREAD_STACK (256 << 10)
#define ticks() ((long)__builtin_ia32_rdtsc())

static long args[3];
static int events[MAX_EVENTS], nr_events, control, ack;
static pthread_barrier_t barrier;
static sem_t there, back;
/* Idle children live until its writing end is closed. */
static int lifeline[2] = { -1, -1 };

/* TURNS. A macro, so that a turn of a few nanoseconds pays for no call. */
#define DEFINE_TIMED(name, turn)                                                  \
	static void name(void)                                                    \
	{                                                                         \
		for (int round = 0; round < TIMED_ROUNDS; round++) {              \
			long start = now();                                       \
			for (long left = args[0]; left; left--)                   \
				(turn);                                           \
			printf(" %f", (double)(now() - start) / (double)args[0]); \
		}                                                                 \
	}

static void ioctl_all(unsigned long request)
{
	for (int i = 0; i < nr_events; i++)
		if (ioctl(events[i], request, 0))
			err(1, "ioctl");
}

static void tell_perf(const char *command)
{
	char reply[16];

	if (write(control, command, strlen(command)) < 0 || read(ack, reply, sizeof(reply)) <= 0)
		err(1, "perf's control fifo");
}

DEFINE_TIMED(time_push, with_push());
DEFINE_TIMED(time_endbr64, with_endbr64());
DEFINE_TIMED(time_sub, with_sub());
DEFINE_TIMED(time_getpid, getpid());
DEFINE_TIMED(time_header, (perfgate_begin(), perfgate_end()));
DEFINE_TIMED(time_ioctls, (ioctl_all(PERF_EVENT_IOC_ENABLE), ioctl_all(PERF_EVENT_IOC_DISABLE)));
DEFINE_TIMED(time_fifo, (tell_perf("enable\n"), tell_perf("disable\n")));

static void open_fifos(void)
{
	control = open("control", O_WRONLY);
	ack = open("ack", O_RDONLY);
}

/* COUNT. Later threads inherit them. */
static void open_events(void)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = 10000000,
		.inherit = 1,
	};

	while (nr_events < args[0] && nr_events < MAX_EVENTS)
		events[nr_events++] = perf_event_open_disabled(attr, 0, -1);
}

static void start_threads(long count, void *(*run)(void *))
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, THREAD_STACK);
	while (count--)
		if (pthread_create(&thread, &attr, run, NULL))
			errx(1, "cannot start a thread");
}

static void *spin(void *unused)
{
	for (;;)
		asm volatile("");
	return unused;
}

/* CPUS: keep that many busy, this thread's included. */
static void occupy(void)
{
	start_threads(args[0] - 1, spin);
}

static void call(void)
{
	for (long left = args[0]; left; left--)
		with_push();
}

static void *call_when_released(void *unused)
{
	pthread_barrier_wait(&barrier);
	call();
	pthread_barrier_wait(&barrier);
	return unused;
}

/* THREADS */
static void gather(void)
{
	pthread_barrier_init(&barrier, NULL, args[0] + 1);
	start_threads(args[0], call_when_released);
}

/* CALLS, by each gathered thread. */
static void release(void)
{
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
}

static long ticks_per_us(void)
{
	long start = now(), first = ticks();

	usleep(20000);
	return (ticks() - first) * 1000 / (now() - start);
}

static void spin_until(long tick)
{
	while (ticks() < tick)
		;
}

/* CALLS US: with as long between them, on average. The gaps vary, or samples would alias. */
static void alternate(void)
{
	long length = args[1] * ticks_per_us();

	for (long call = 0; call < args[0]; call++) {
		work(length);
		spin_until(ticks() + (long)(2 * drand48() * (double)length));
	}
	printf("%lx %lx", work_body[0], work_body[1]);
}

/* RATE US SECONDS: answers with the rate that it reached. */
static void pace(void)
{
	long us = ticks_per_us(), calls = args[0] * args[2], start = now(), first = ticks();

	for (long call = 0; call < calls; call++) {
		work(us * (call % (args[0] * SLOW_EVERY) ? args[1] : SLOW_US));
		spin_until(first + (call + 1) * (us * 1000000 / args[0]));
	}
	printf("%f", (double)calls * 1e9 / (double)(now() - start));
}

/* NOLINTNEXTLINE(misc-no-recursion): depth is the point. */
static __attribute__((noinline)) void fault_below(long frames, char *page)
{
	if (frames)
		fault_below(frames - 1, page);
	else
		__atomic_store_n(page, 1, __ATOMIC_RELAXED);
	asm volatile("");
}

/* FAULTS FRAMES: each that much deeper in the stack. */
static void time_faults(void)
{
	char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (int round = 0; round < TIMED_ROUNDS; round++) {
		long start = now();

		for (long left = args[0]; left; left--) {
			fault_below(args[1], page);
			madvise(page, 1, MADV_DONTNEED);
		}
		printf(" %f", (double)(now() - start) / (double)args[0]);
	}
}

/* CALLS: a fixed amount of computing, a twentieth of it in seldom(). */
static __attribute__((noinline)) void compute(long turns)
{
	while (turns--)
		asm volatile("");
}

__attribute__((noinline)) void seldom(long turns)
{
	compute(turns);
	asm volatile("");
}

static void compute_in_turns(void)
{
	for (long call = 0; call < args[0]; call++) {
		seldom(50000);
		compute((long)(2 * drand48() * 950000));
	}
}

/* Answers with the nanoseconds used by this process and the children that have ended. */
static void tell_cpu_time(void)
{
	const int whose[] = { RUSAGE_SELF, RUSAGE_CHILDREN };
	long us = 0;

	for (int i = 0; i < 2; i++) {
		struct rusage usage;

		getrusage(whose[i], &usage);
		us += (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 +
		      usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
	}
	printf("%ld", us * 1000);
}

/* CPU. Later threads stay there too. */
static void pin(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(args[0], &one);
	if (sched_setaffinity(0, sizeof(one), &one))
		err(1, "sched_setaffinity");
}

static void *answer_turns(void *unused)
{
	while (!sem_wait(&there))
		sem_post(&back);
	return unused;
}

/* TURNS: of two switches each, to a new thread and back. */
static void rally(void)
{
	sem_init(&there, 0, 0);
	sem_init(&back, 0, 0);
	start_threads(1, answer_turns);
	for (long left = args[0]; left; left--) {
		sem_post(&there);
		sem_wait(&back);
	}
}

static pid_t start_child(void (*run)(void))
{
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	if (child)
		return child;
	if (run)
		run();
	_exit(0);
}

static void idle(void)
{
	char byte;

	close(lifeline[1]);
	if (read(lifeline[0], &byte, 1) < 0)
		err(1, "read");
}

/* COUNT */
static void start_idle_children(void)
{
	if (pipe(lifeline))
		err(1, "pipe");
	for (long left = args[0]; left; left--)
		start_child(idle);
}

/* CALLS, by a new child. */
static void delegate(void)
{
	waitpid(start_child(call), NULL, 0);
}

/* COUNT, one after another. */
static void fork_and_wait(void)
{
	for (long left = args[0]; left; left--)
		waitpid(start_child(NULL), NULL, 0);
}

static const struct verb {
	const char *name;
	void (*run)(void);
} verbs[] = {
	{ "push", time_push },
	{ "endbr64", time_endbr64 },
	{ "sub", time_sub },
	{ "getpid", time_getpid },
	{ "header", time_header },
	{ "ioctls", time_ioctls },
	{ "fifo", time_fifo },
	{ "fifos", open_fifos },
	{ "events", open_events },
	{ "occupy", occupy },
	{ "gather", gather },
	{ "release", release },
	{ "alternate", alternate },
	{ "pace", pace },
	{ "faults", time_faults },
	{ "compute", compute_in_turns },
	{ "cpu", tell_cpu_time },
	{ "pin", pin },
	{ "rally", rally },
	{ "children", start_idle_children },
	{ "delegate", delegate },
	{ "forks", fork_and_wait },
	{ NULL, NULL },
};

int main(void)
{
	char line[128];

	setlinebuf(stdout);
	puts("ready");
	while (fgets(line, sizeof(line), stdin)) {
		char *rest = line, *name = strsep(&rest, "\n ");
		const struct verb *verb = verbs;

		while (verb->name && strcmp(verb->name, name) != 0)
			verb++;
		if (!verb->name || !rest)
			errx(2, "no verb '%s'", name);
		for (int i = 0; i < 3; i++)
			args[i] = strtol(rest, &rest, 10);
		verb->run();
		putchar('\n');
	}
	close(lifeline[1]);
	while (wait(NULL) > 0)
		;
	return 0;
}
