// SPDX-License-Identifier: GPL-2.0-only

// Calls C from several goroutines. It leaves by a longjmp, by a tail call and by returning.
package main

/*
#cgo CFLAGS: -O2 -D_GNU_SOURCE
#include <setjmp.h>

#include "marks.c"

static __attribute__((noipa)) void gated_in_c(int way, jmp_buf back)
{
	mark('b');
	if (way == 0)
		longjmp(back, 1);
	if (way == 1)
		mark('b');
}

static void play(int way)
{
	jmp_buf back;

	if (!setjmp(back))
		gated_in_c(way, back);
	mark('a');
}
*/
import "C"

func main() {
	done := make(chan bool)
	for i := 0; i < 9; i++ {
		go func(way int) {
			C.play(C.int(way))
			done <- true
		}(i % 3)
	}
	for i := 0; i < 9; i++ {
		<-done
	}
}
