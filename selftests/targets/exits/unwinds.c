// SPDX-License-Identifier: GPL-2.0-only
/* Calls that are left without a ret, or that are interrupted. */
#include <err.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "ways.h"

#define STACK_SIZE 65536
/* From linux/signal.h, which cannot be included beside libc's. */
#define AUTODISARM (1U << 31)

static jmp_buf outside, inside;
static sigjmp_buf past_handler;
static char low_stack[STACK_SIZE];

static void jump_to(jmp_buf place)
{
	mark('b');
	longjmp(place, 1);
}

static void gated_longjmp(int depth)
{
	if (!setjmp(inside))
		jump_to(inside);
	if (depth)
		gated_longjmp(OPAQUE(0));
	else if (OPAQUE(true))
		jump_to(outside);
	NO_TAIL_CALL();
}

KIND(longjmp)
{
	if (!setjmp(outside))
		gated_longjmp(0);
	mark('a');
	if (!setjmp(outside))
		gated_longjmp(1);
	mark('a');
}

static void unseen_exit(void (*escape)(void **place), void **place)
{
	mark('b');
	escape(place);
	NO_TAIL_CALL();
}

/* Leaves as __builtin_longjmp() does, but by code that is in no file. */
static void call_and_escape(void)
{
	size_t size = escape_code_end - escape_code;
	void *escape = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_ANONYMOUS | MAP_PRIVATE, -1, 0);
	void *place[5];

	if (escape == MAP_FAILED)
		err(1, "mmap");
	memcpy(escape, escape_code, size);
	__builtin___clear_cache(escape, escape + size);
	if (!__builtin_setjmp(place))
		unseen_exit(escape, place);
}

/* The first call is found to be over at the second, and the second at the exit. */
KIND(unseen)
{
	call_and_escape();
	call_and_escape();
	_exit(0);
}

/* The window that an unseen exit left open is then passed by a longjmp, or by the unwinder. */
KIND(unseen_then_longjmp)
{
	static jmp_buf back;

	if (setjmp(back))
		return;
	call_and_escape();
	longjmp(back, 1);
}

static __attribute__((noreturn)) void end_from_deep(bool process)
{
	char filler[4096];

	explicit_bzero(filler, sizeof(filler));
	if (process)
		_exit(0);
	pthread_exit(NULL);
}

KIND(unseen_then_exit)
{
	call_and_escape();
	end_from_deep(true);
}

static void *escape_and_end(void *unused)
{
	call_and_escape();
	end_from_deep(false);
}

KIND(unseen_then_unwinding)
{
	pthread_t thread;

	pthread_create(&thread, NULL, escape_and_end, NULL);
	pthread_join(thread, NULL);
}

static void gated_signal(bool raises)
{
	mark('b');
	if (raises)
		raise(SIGUSR1);
	mark('b');
	NO_TAIL_CALL();
}

static void call_and_return(int signo)
{
	gated_signal(false);
	mark('b');
}

static void call_from_outside(int signo)
{
	mark('a');
	gated_signal(false);
	mark('a');
}

static void jump_out(int signo)
{
	mark('b');
	siglongjmp(past_handler, 1);
}

static void gated_signal_jumper(void)
{
	if (OPAQUE(true))
		jump_out(0);
	NO_TAIL_CALL();
}

static void call_and_jump_out(int signo)
{
	mark('a');
	gated_signal_jumper();
}

static void gated_signal_catcher(void)
{
	if (!sigsetjmp(past_handler, true))
		raise(SIGUSR1);
	mark('b');
}

static void handle(void (*handler)(int signo), stack_t stack)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_ONSTACK };

	mark('a');
	if (sigaltstack(&stack, NULL) || sigaction(SIGUSR1, &action, NULL))
		err(1, "cannot set up a handler");
}

static const stack_t no_stack = { .ss_flags = SS_DISABLE };

/* Four windows, with 5, 2, 2 and 2 marks. */
static void play_signals(stack_t stack)
{
	handle(call_and_return, stack);
	gated_signal(true);

	handle(call_from_outside, stack);
	raise(SIGUSR1);

	handle(jump_out, stack);
	if (!sigsetjmp(past_handler, true))
		gated_signal(true);

	handle(jump_out, stack);
	gated_signal_catcher();
	handle(SIG_DFL, no_stack);
}

/* One more window, which opens in a handler and is left together with it. */
static void play_all_signals(stack_t stack)
{
	play_signals(stack);
	handle(call_and_jump_out, stack);
	if (!sigsetjmp(past_handler, true))
		raise(SIGUSR1);
	handle(SIG_DFL, no_stack);
}

KIND(signal)
{
	play_all_signals(no_stack);
}

KIND(signal_below)
{
	play_all_signals((stack_t){ .ss_sp = low_stack, .ss_size = STACK_SIZE });
}

KIND(signal_above)
{
	char stack[STACK_SIZE];

	play_all_signals((stack_t){ .ss_sp = stack, .ss_size = STACK_SIZE });
}

/* The kernel forgets such a stack for as long as a handler is on it. */
KIND(signal_disarmed)
{
	char stack[STACK_SIZE];

	play_signals(
		(stack_t){ .ss_sp = stack, .ss_size = STACK_SIZE, .ss_flags = (int)AUTODISARM });
}

static void clean_up(void *label)
{
	mark(*(char *)label);
	printf("cleaned up %s\n", (char *)label);
}

static void gated_thread_end(bool cancels)
{
	pthread_cleanup_push(clean_up, "b");
	mark('b');
	if (cancels)
		pthread_cancel(pthread_self());
	else
		pthread_exit(NULL);
	pause();
	pthread_cleanup_pop(false);
}

static void *end_with_cleanup(void *cancels)
{
	pthread_cleanup_push(clean_up, "a");
	gated_thread_end(cancels);
	pthread_cleanup_pop(false);
	return NULL;
}

/* A key's destructor runs after the unwinding, when the thread is outside again. */
static void *end_with_key(void *cancels)
{
	pthread_key_t key;

	pthread_key_create(&key, clean_up);
	pthread_setspecific(key, "a");
	gated_thread_end(cancels);
	return NULL;
}

static void end_threads(void *cancels)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, end_with_cleanup, cancels) ||
	    pthread_join(thread, NULL) || pthread_create(&thread, NULL, end_with_key, cancels) ||
	    pthread_join(thread, NULL))
		errx(1, "cannot run a thread");
}

KIND(pthread_exit)
{
	end_threads(NULL);
}

KIND(pthread_cancel)
{
	end_threads("yes");
}

static ucontext_t scheduler, fiber;

static void gated_setcontext(void)
{
	mark('b');
	setcontext(&scheduler);
	err(1, "setcontext");
}

KIND(setcontext)
{
	static bool been_here;

	getcontext(&scheduler);
	been_here = !been_here;
	if (been_here)
		gated_setcontext();
	mark('a');
}

static bool fiber_yields;

static void gated_fiber(void)
{
	mark('b');
	if (fiber_yields)
		swapcontext(&fiber, &scheduler);
	mark('b');
	NO_TAIL_CALL();
}

static void run_fiber(void)
{
	gated_fiber();
	mark('a');
}

static void start_fiber(bool yields)
{
	fiber_yields = yields;
	getcontext(&fiber);
	fiber.uc_stack = (stack_t){ .ss_sp = low_stack, .ss_size = STACK_SIZE };
	fiber.uc_link = &scheduler;
	makecontext(&fiber, run_fiber, 0);
	swapcontext(&scheduler, &fiber);
}

KIND(fiber)
{
	start_fiber(false);
}

/* The mark c is the other fiber's work. */
KIND(yielding_fiber)
{
	start_fiber(true);
	mark('c');
	swapcontext(&scheduler, &fiber);
}
