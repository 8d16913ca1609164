// SPDX-License-Identifier: GPL-2.0-only
/* Kinds of stack, for --under. Each marks b under a function called wanted_*, and a outside. */
#include <alloca.h>
#include <ctype.h>
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "../exits/ways.h"
#include "frames.h"

#define PAGE 4096
#define STACK_SIZE 65536
#define TURNS 3
/* From asm/signal.h, which cannot be included beside libc's. */
#define SA_RESTORER 0x04000000

static void marker(char label)
{
	mark(label);
	NO_TAIL_CALL();
}

/* Fibers: two take turns on one thread, and only one is inside. */

static ucontext_t scheduler, fibers[2];

/* It never returns: glibc's unwind data is wrong for the code that ends a fiber. */
static void take_turns(int self, char label)
{
	while (OPAQUE(true)) {
		mark(label);
		swapcontext(&fibers[self], &scheduler);
	}
}

static void wanted_fiber(void)
{
	take_turns(0, 'b');
	NO_TAIL_CALL();
}

static void other_fiber(void)
{
	take_turns(1, 'a');
	NO_TAIL_CALL();
}

KIND(fibers)
{
	static char stacks[2][STACK_SIZE];

	for (int i = 0; i < 2; i++) {
		getcontext(&fibers[i]);
		fibers[i].uc_stack = (stack_t){ .ss_sp = stacks[i], .ss_size = STACK_SIZE };
		makecontext(&fibers[i], i ? other_fiber : wanted_fiber, 0);
	}
	for (int turn = 0; turn < 2 * TURNS; turn++) {
		swapcontext(&scheduler, &fibers[turn % 2]);
		mark('a');
	}
}

/* The same with a hand-written switch, whose stacks begin as Boost's do or with a null address. */

static void *home, *coroutines[2];

static void coroutine(int self, char label)
{
	for (;;) {
		mark(label);
		switch_stack(&coroutines[self], home);
	}
}

static void wanted_coroutine(void)
{
	OPAQUE(coroutine)(0, 'b');
	NO_TAIL_CALL();
}

static void other_coroutine(void)
{
	OPAQUE(coroutine)(1, 'a');
	NO_TAIL_CALL();
}

static void run_coroutines(void (*bottom)(void))
{
	static void *stacks[2][STACK_SIZE / sizeof(void *)] __attribute__((aligned(16)));

	memset(stacks, 0, sizeof(stacks));
	for (int i = 0; i < 2; i++) {
		void **top = stacks[i] + STACK_SIZE / sizeof(void *);

		top[-1] = bottom;
		top[-2] = i ? other_coroutine : wanted_coroutine;
		coroutines[i] = top - switch_stack_words;
	}
	for (int turn = 0; turn < 2 * TURNS; turn++)
		switch_stack(&home, coroutines[turn % 2]);
}

KIND(coroutines)
{
	run_coroutines(start_coroutine);
	run_coroutines(NULL);
}

/* A coarse clock never leaves the vDSO, so its store faults there. */

static void store_time(char label)
{
	clock_gettime(CLOCK_REALTIME_COARSE, (struct timespec *)mark_page(label));
	mark_forget(label);
	NO_TAIL_CALL();
}

static void wanted_vdso(void)
{
	store_time('b');
	NO_TAIL_CALL();
}

KIND(vdso)
{
	wanted_vdso();
	store_time('a');
}

/* Frames that are found through a register other than the stack pointer, or through memory. */

static void realigned(char label, int bytes)
{
	char aligned[64] __attribute__((aligned(64)));

	asm volatile("" : : "r"(aligned), "r"(alloca(bytes)) : "memory");
	call_with_frame_in_memory(marker, label);
	NO_TAIL_CALL();
}

static void wanted_realigned(void)
{
	realigned('b', OPAQUE(100));
	NO_TAIL_CALL();
}

KIND(realigned)
{
	wanted_realigned();
	realigned('a', OPAQUE(100));
}

/* NOLINTNEXTLINE(misc-no-recursion): depth is the point. */
static void descend(int depth, char label)
{
	if (depth)
		descend(OPAQUE(depth - 1), label);
	else
		mark(label);
	NO_TAIL_CALL();
}

static void wanted_deep(int depth)
{
	descend(depth, 'b');
	NO_TAIL_CALL();
}

/* So that growing the stack adds no faults of its own, deep down. */
static void touch_stack(void)
{
	char room[STACK_SIZE];

	explicit_bzero(room, sizeof(room));
}

KIND(deep)
{
	wanted_deep(1000);
	descend(1000, 'a');
}

KIND(too_deep)
{
	touch_stack();
	wanted_deep(1100);
	descend(1100, 'a');
}

/* Where there is a link register, these have their return addresses in it, or far from the CFA. */

static sigjmp_buf after_trap;
static char trap_label;

static void leave_trap(int signo __attribute__((unused)))
{
	mark(trap_label);
	siglongjmp(after_trap, 1);
}

static void store_or_trap(char *page)
{
	if (!page)
		__builtin_trap();
	*page = 1;
}

static void large_frame(char label)
{
	char room[STACK_SIZE];

	asm volatile("" : : "r"(room) : "memory");
	mark(label);
	asm volatile("" : : "r"(room) : "memory");
}

/* Inlined, so that a walk that skips a caller misses its function. The last store marks the next label. */
static inline __attribute__((always_inline)) void call_leaves(char label, char next)
{
	store_or_trap(mark_page(label));
	mark_forget(label);
	store_at_both_ends(mark_page(label), mark_page(next));
	mark_forget(label);
	mark_forget(next);
	store_in_helper(mark_page(label));
	mark_forget(label);
	large_frame(label);
	trap_label = label;
	store_or_trap(OPAQUE((char *)NULL));
	NO_TAIL_CALL();
}

static void wanted_leaves(void)
{
	call_leaves('b', 'c');
}

static void other_leaves(void)
{
	call_leaves('a', 'd');
}

KIND(leaves)
{
	signal(SIGILL, leave_trap);
	signal(SIGTRAP, leave_trap);
	if (!sigsetjmp(after_trap, true))
		wanted_leaves();
	if (!sigsetjmp(after_trap, true))
		other_leaves();
}

/* Code with a frame pointer and nothing else: generated, and in a file. */

typedef void (*relay_fn)(void (*marker)(char label), char label, int bytes);

static void wanted_relay(relay_fn relay)
{
	relay(marker, 'b', 100);
	NO_TAIL_CALL();
}

KIND(generated)
{
	void *relay = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
			   MAP_ANONYMOUS | MAP_PRIVATE, -1, 0);

	if (relay == MAP_FAILED)
		err(1, "mmap");
	__builtin___clear_cache(relay, mempcpy(relay, relay_code, relay_code_end - relay_code));
	wanted_relay(relay);
	for (int i = 0; i < 10; i++)
		((relay_fn)relay)(marker, 'a', 0);
}

KIND(no_tables)
{
	wanted_relay(call_with_no_tables);
	call_with_no_tables(marker, 'a', 100);
	NO_TAIL_CALL();
}

/* The kernel's tree of mappings is several levels deep, and changes during the walks. */

static void *churn(void *unused)
{
	for (;;)
		munmap(mmap(NULL, PAGE, PROT_READ, MAP_ANONYMOUS | MAP_PRIVATE, -1, 0), PAGE);
	return unused;
}

static void wanted_plain(void)
{
	mark('b');
	NO_TAIL_CALL();
}

KIND(many_mappings)
{
	pthread_t thread;

	for (int i = 0; i < 3000; i++)
		if (mmap(NULL, PAGE, i % 2 ? PROT_READ : PROT_NONE, MAP_ANONYMOUS | MAP_PRIVATE, -1,
			 0) == MAP_FAILED)
			err(1, "mmap");
	if (pthread_create(&thread, NULL, churn, NULL))
		errx(1, "cannot start a thread");
	for (int i = 0; i < 200; i++) {
		wanted_plain();
		mark('a');
	}
}

static void mark_inside(char **label)
{
	marker(**label);
}

/* Returns where the library was. */
static void *call_library(const char *path, char *label)
{
	void *library = dlopen(path, RTLD_NOW);
	void (*in_library)(void (*play)(char **words), char **words);
	Dl_info info;

	if (!library)
		errx(1, "%s", dlerror());
	in_library = dlsym(library, "in_library");
	in_library(mark_inside, &label);
	dladdr(in_library, &info);
	dlclose(library);
	return info.dli_fbase;
}

/* One library at three addresses in turn, and after it each time ./copy.so at the same. */
KIND(reloads)
{
	for (int i = 0; i < 3; i++) {
		void *place = call_library("libactor.so", "b");

		if (call_library("./copy.so", "a") != place ||
		    mmap(place, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE,
			 -1, 0) != place)
			errx(1, "the libraries did not take turns at one address");
	}
}

static void mark_in_handler(int signo __attribute__((unused)))
{
	marker('b');
}

static void wanted_signal(void)
{
	raise(SIGUSR1);
	NO_TAIL_CALL();
}

KIND(bare_restorer)
{
	const struct {
		void (*handler)(int signo);
		unsigned long flags;
		void (*restorer)(void);
		unsigned long mask;
	} action = { mark_in_handler, SA_RESTORER, bare_restorer, 0 };

	/* Its code must be in memory for the filter to read. */
	if (!*OPAQUE((const char *)bare_restorer) ||
	    syscall(SYS_rt_sigaction, SIGUSR1, &action, NULL, sizeof(action.mask)))
		err(1, "rt_sigaction");
	wanted_signal();
}

static void wanted_pushes(int times)
{
	for (int i = 0; i < times; i++)
		call_above_zero();
}

/* A new thread's timer starts afresh, so the trap must come at a different time in each. */
static void *push_once(void *delay)
{
	for (int i = 0; i < *(int *)delay; i++)
		asm volatile("");
	wanted_pushes(1);
	return NULL;
}

KIND(pushes)
{
	wanted_pushes(50000);
	/* The kernel knows less about a thread during its first trap. */
	for (int delay = 0; delay < 1000000; delay += 250) {
		pthread_t thread;

		if (pthread_create(&thread, NULL, push_once, &delay))
			errx(1, "pthread_create");
		pthread_join(thread, NULL);
	}
}

/* For timer samples in the PLT and, under LD_BIND_NOT, in the loader: only this calls toascii(). */

static void call_for_a_while(int (*call)(int value))
{
	clock_t end = clock() + CLOCKS_PER_SEC / 5;

	while (clock() < end)
		for (int i = 0; i < 1000; i++)
			call(i);
}

static int wanted_call(int value)
{
	return OPAQUE((toascii)(value));
}

static int other_call(int value)
{
	return OPAQUE((isblank)(value));
}

KIND(library_calls)
{
	call_for_a_while(OPAQUE(wanted_call));
	call_for_a_while(OPAQUE(other_call));
}
