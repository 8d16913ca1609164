// SPDX-License-Identifier: GPL-2.0-only
/*
 * Plays a script, so that a test shows its workload beside the result that it expects:
 *
 *	actor 'a3 outer{ b5 thread{ c2 } join }'
 *
 * "b5" makes five marks with the label b. A mark is one page fault at an address that begins 0x1b,
 * so marks can be counted exactly in a recording, whatever else faults. Labels go from a to f.
 * Every other word is VERB, VERB:ARG or either with a body in braces; see the table of verbs.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../../user/include/perfgate.h"
#include "actor.h"

#define PAGE 4096UL
#define LABEL_SPACE (1UL << 36)
#define MARKS ((char *)0x1a000000000UL)
#define WATCHED ((int *)0x10000000UL)
#define NR_LABELS 6
#define NR_SEMAPHORES 8
#define MAX_THREADS 64
#define INT3 0xcc
#define A64_UPROBE_BRK 0xd42000a0

struct step {
	const char *arg;
	long count; /* arg as a number */
	char **body;
};

struct thread {
	pthread_t handle;
	pid_t tid;
	char **body;
};

static sem_t *semaphores;
static atomic_bool halted;
static atomic_int relays;
static int halt_fd;
static __thread struct thread *threads[MAX_THREADS];
static __thread int nr_threads;
static __thread bool last_in_relay;
static __thread jmp_buf landing;

static void play(char **words);

static DEFINE_SPAN(outer);
static DEFINE_SPAN(inner);
static DEFINE_SPAN(twin);

static double now(clockid_t clock)
{
	struct timespec ts;

	clock_gettime(clock, &ts);
	return (double)ts.tv_sec + (double)ts.tv_nsec / 1e9;
}

/* Each thread has its own page, or one thread's fault could stand in for another's. */
static char *page_of(char label)
{
	return MARKS + (label - 'a') * LABEL_SPACE + gettid() * PAGE;
}

static void mark(const char *word, bool in_kernel)
{
	char *page = page_of(word[0]);

	for (long left = strtol(word + 1, NULL, 10); left > 0; left--) {
		if (in_kernel)
			syscall(SYS_uname, page);
		else
			__atomic_store_n(page, 1, __ATOMIC_RELAXED);
		madvise(page, PAGE, MADV_DONTNEED);
	}
}

static void *map(void *addr, size_t size, int flags)
{
	addr = mmap(addr, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);
	if (addr == MAP_FAILED)
		err(1, "mmap");
	return addr;
}

/* A copy that lasts for good, since threads go on playing a script after it has ended. */
static char **words_of(const char *script)
{
	size_t size = strlen(script) + 1;
	char **words = map(NULL, size * (sizeof(*words) + 1), MAP_PRIVATE);
	char *rest = memcpy(words + size, script, size);

	for (int i = 0; (words[i] = strtok_r(rest, " \t\n", &rest)); i++)
		;
	return words;
}

static bool opens_body(const char *word)
{
	return word[strlen(word) - 1] == '{';
}

static char **end_of_body(char **words)
{
	for (int depth = 1; *words; words++) {
		depth += opens_body(*words) - (**words == '}');
		if (!depth)
			return words;
	}
	errx(1, "a brace is not closed");
}

static void do_outer(const struct step *step)
{
	outer(play, step->body);
}

static void do_inner(const struct step *step)
{
	inner(play, step->body);
}

static void do_twin(const struct step *step)
{
	twin(play, step->body);
}

static void do_library(const struct step *step)
{
	in_library(play, step->body);
}

static void do_library_twin(const struct step *step)
{
	call_library_twin(play, step->body);
}

static void do_uname(const struct step *step)
{
	mark(step->arg, true);
}

static void do_poke(const struct step *step)
{
	for (int i = 0; i < step->count; i++)
		__atomic_store_n(WATCHED, i, __ATOMIC_RELAXED);
}

static void do_repeat(const struct step *step)
{
	for (long i = 0; i < step->count; i++)
		play(step->body);
}

static void do_spin(const struct step *step)
{
	double end = now(CLOCK_THREAD_CPUTIME_ID) + (double)step->count / 1e6;

	/* Reading this clock is a system call, so most of the time goes to the inner loop. */
	while (now(CLOCK_THREAD_CPUTIME_ID) < end)
		for (int i = 0; i < 20000; i++)
			asm volatile("");
}

static void do_nap(const struct step *step)
{
	usleep(step->count);
}

/* Two system calls that do not exist carry a request's number: the one given, or the next. */
static void do_request(const struct step *step)
{
	static long last;

	syscall(1020, step->count ?: ++last);
}

static void do_reply(const struct step *step)
{
	static long last;

	syscall(1021, step->count ?: ++last);
}

static void do_syscall(const struct step *step)
{
	syscall(step->count, 0);
}

static void do_app_begin(const struct step *step)
{
	perfgate_begin();
}

static void do_app_end(const struct step *step)
{
	perfgate_end();
}

static void do_cpu(const struct step *step)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(step->count, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "cpu %ld", step->count);
}

static pthread_t start_thread(void *(*start)(void *), void *arg)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, start, arg))
		errx(1, "cannot start a thread");
	return thread;
}

static void *play_thread(void *arg)
{
	struct thread *thread = arg;

	thread->tid = gettid();
	play(thread->body);
	return NULL;
}

static void do_thread(const struct step *step)
{
	struct thread *thread = malloc(sizeof(*thread));

	if (!thread || nr_threads == MAX_THREADS)
		errx(1, "too many threads");
	thread->body = step->body;
	thread->handle = start_thread(play_thread, thread);
	threads[nr_threads++] = thread;
}

/* pthread_join() returns while the thread is still on its way out, perhaps with a window open. */
static void join_thread(struct thread *thread)
{
	pthread_join(thread->handle, NULL);
	while (!tgkill(getpid(), thread->tid, 0))
		sched_yield();
	free(thread);
}

static bool fork_is_child(void)
{
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	if (!pid)
		nr_threads = 0;
	return !pid;
}

static void do_fork(const struct step *step)
{
	if (fork_is_child()) {
		play(step->body);
		_exit(0);
	}
}

static void do_split(const struct step *step)
{
	if (fork_is_child())
		play(step->body);
}

static void do_join(const struct step *step)
{
	int status;

	while (nr_threads)
		join_thread(threads[--nr_threads]);
	while (waitpid(-1, &status, __WNOTHREAD) > 0)
		if (status)
			errx(1, "a child ended with status %#x", status);
}

static void do_exec(const struct step *step)
{
	*end_of_body(step->body) = NULL;
	execv("/proc/thread-self/exe", step->body - 1);
	err(1, "exec");
}

static void do_exit(const struct step *step)
{
	_exit((int)step->count);
}

static void do_exit_thread(const struct step *step)
{
	syscall(SYS_exit, 0);
}

static void do_post(const struct step *step)
{
	sem_post(&semaphores[step->count % NR_SEMAPHORES]);
}

static void do_wait(const struct step *step)
{
	if (sem_wait(&semaphores[step->count % NR_SEMAPHORES]))
		err(1, "sem_wait");
}

static void do_setjmp(const struct step *step)
{
	if (!setjmp(landing))
		play(step->body);
}

static void do_longjmp(const struct step *step)
{
	longjmp(landing, 1);
}

static void do_loop(const struct step *step)
{
	while (!halted)
		play(step->body);
}

/* Each thread starts the next, so one that escapes the gate hands the leak on for good. */
static void *play_relay(void *body)
{
	last_in_relay = halted;
	pthread_detach(pthread_self());
	play(body);
	if (last_in_relay)
		relays--;
	else
		start_thread(play_relay, body);
	return NULL;
}

static void do_relay(const struct step *step)
{
	relays++;
	start_thread(play_relay, step->body);
}

static void do_last(const struct step *step)
{
	if (last_in_relay)
		play(step->body);
}

/* Unlike most calls, epoll_wait() is not restarted after the thread was stopped. */
static void do_epoll(const struct step *step)
{
	struct epoll_event event = { .events = EPOLLIN };
	int fd = epoll_create1(0);

	if (epoll_ctl(fd, EPOLL_CTL_ADD, halt_fd, &event) || epoll_wait(fd, &event, 1, -1) != 1)
		err(1, "epoll");
	close(fd);
}

static void do_halt(const struct step *step)
{
	halted = true;
	eventfd_write(halt_fd, 1);
	while (relays)
		usleep(1000);
}

static void print_signal(int signo)
{
	char line[] = { (char)('0' + signo / 10), (char)('0' + signo % 10), '\n' };

	if (write(STDOUT_FILENO, line, sizeof(line)) < 0)
		_exit(1);
}

static void do_catch(const struct step *step)
{
	signal((int)step->count, print_signal);
}

/* On arm64 the probe may follow the first instruction, or a few. */
static bool has_probe(const unsigned char *code)
{
	const unsigned int brk = A64_UPROBE_BRK;

	return *code == INT3 || memmem(code, 4 * sizeof(brk), &brk, sizeof(brk));
}

static void do_unprobed(const struct step *step)
{
	for (long left = step->count; has_probe((const unsigned char *)outer); left--) {
		if (!left)
			errx(1, "outer() still has a probe");
		usleep(1000);
	}
}

/* Plays each line of the fifo "cue" until "end", with an answer first and after each line. */
static void do_serve(const struct step *step)
{
	FILE *cues = fopen("cue", "re"), *answers = fopen("answer", "we");

	if (!cues || !answers)
		err(1, "serve");
	for (;;) {
		char line[1024];

		fprintf(answers, "%d %.9f\n", gettid(), now(CLOCK_MONOTONIC));
		fflush(answers);
		if (!fgets(line, sizeof(line), cues) || !strcmp(line, "end\n"))
			break;
		play(words_of(line));
	}
	fclose(cues);
	fclose(answers);
}

static const struct verb {
	const char *name;
	void (*act)(const struct step *step);
} verbs[] = {
	{ "outer", do_outer }, /* play the body inside outer() */
	{ "inner", do_inner }, /* inside inner() */
	{ "twin", do_twin }, /* inside the program's twin() */
	{ "library", do_library }, /* inside the library's in_library() */
	{ "library_twin", do_library_twin }, /* inside the library's twin() */
	{ "uname", do_uname }, /* uname:b5 makes five marks, each inside a call of uname(2) */
	{ "request", do_request },
	{ "reply", do_reply },
	{ "syscall", do_syscall }, /* number N */
	{ "app_begin", do_app_begin },
	{ "app_end", do_app_end },
	{ "poke", do_poke }, /* write N times to WATCHED */
	{ "repeat", do_repeat },
	{ "spin", do_spin }, /* for N microseconds of CPU time */
	{ "nap", do_nap }, /* for N microseconds */
	{ "cpu", do_cpu }, /* move to CPU N */
	{ "thread", do_thread },
	{ "fork", do_fork },
	{ "split", do_split }, /* like fork, but the child plays on after the body */
	{ "join", do_join }, /* wait for this thread's threads and children */
	{ "exec", do_exec }, /* become a new actor that plays the body */
	{ "exit", do_exit },
	{ "exit_thread", do_exit_thread },
	{ "post", do_post }, /* semaphore N, which children share */
	{ "wait", do_wait },
	{ "setjmp", do_setjmp },
	{ "longjmp", do_longjmp }, /* to the end of the setjmp body */
	{ "loop", do_loop }, /* play the body until halt */
	{ "relay", do_relay }, /* play the body in one new thread after another until halt */
	{ "last", do_last }, /* play the body only in the last thread of a relay */
	{ "epoll", do_epoll }, /* block until halt, and fail if interrupted */
	{ "halt", do_halt },
	{ "catch", do_catch }, /* print signal N, as two digits, each time it comes */
	{ "unprobed", do_unprobed }, /* fail if outer() still has a probe after N milliseconds */
	{ "serve", do_serve },
	{ NULL, NULL },
};

static const struct verb *find_verb(const char *word, size_t len)
{
	for (const struct verb *verb = verbs; verb->name; verb++)
		if (strlen(verb->name) == len && !strncmp(verb->name, word, len))
			return verb;
	errx(1, "no verb '%s'", word);
}

static void play(char **words)
{
	for (; *words && **words != '}'; words++) {
		const char *word = *words;
		size_t len = strcspn(word, ":{");
		struct step step = { .arg = word + len + (word[len] == ':'), .body = words + 1 };

		if (strchr("abcdef", word[0]) && word[1] >= '0' && word[1] <= '9') {
			mark(word, false);
			continue;
		}
		if (opens_body(word))
			words = end_of_body(step.body);
		step.count = strtol(step.arg, NULL, 10);
		find_verb(word, len)->act(&step);
	}
}

int main(int argc, char **argv)
{
	map(MARKS, NR_LABELS * LABEL_SPACE, MAP_PRIVATE | MAP_NORESERVE | MAP_FIXED_NOREPLACE);
	madvise(MARKS, NR_LABELS * LABEL_SPACE, MADV_NOHUGEPAGE);
	map(WATCHED, PAGE, MAP_PRIVATE | MAP_POPULATE | MAP_FIXED_NOREPLACE);
	semaphores = map(NULL, NR_SEMAPHORES * sizeof(*semaphores), MAP_SHARED);
	for (int i = 0; i < NR_SEMAPHORES; i++)
		sem_init(&semaphores[i], true, 0);
	halt_fd = eventfd(0, EFD_CLOEXEC);

	/* The script is one argument, or a word in each after an exec. */
	play(argc == 2 ? words_of(argv[1]) : argv + 1);
	return 0;
}
