// SPDX-License-Identifier: GPL-2.0-only

// The scenes and chores of shop that go through C.
package main

/*
#include <pthread.h>
#include <string.h>

extern void backInGo(char label);

static __attribute__((noinline)) void c_touch(void *page)
{
	*(volatile char *)page = 1;
}

static __attribute__((noinline)) void c_courier(char label, char *pages)
{
	c_touch(pages);
	backInGo(label);
	c_touch(pages + 4096);
	__asm__ volatile("");
}

static void *c_thread(void *unused)
{
	backInGo('c');
	return unused;
}

static void c_run_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, c_thread, NULL);
	pthread_join(thread, NULL);
}

static void c_clear(int size)
{
	char bytes[4096];

	memset(bytes, 0, size);
	__asm__ volatile("" : : "r"(bytes) : "memory");
	if (size == sizeof(bytes))
		backInGo(0);
}
*/
import "C"

func init() {
	// Five marks: two in C, and between them three in Go. Then three with 'c' on a thread of C's.
	scenes["cgo"] = func(label byte) {
		C.c_courier(C.char(label), (*C.char)(freshPages(label, 2)))
		C.c_run_thread()
	}
	chores = append(chores, func() {
		for size := 0; size <= 4096; size++ {
			C.c_clear(C.int(size))
		}
	})
}

func markInC(label byte) {
	C.c_touch(freshPages(label, 1))
}
