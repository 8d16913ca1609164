// SPDX-License-Identifier: GPL-2.0-only

// shop SCENE plays the scene under main.checkout, where it marks pages with 'a', and then under
// main.browse, where it marks them with 'b'. A mark is one page fault at a known address.
package main

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

const (
	pageSize        = 4096
	marks           = 0x1a000000000
	labelSpace      = 1 << 36
	markedSpace     = 1 << 26
	prSetThpDisable = 41
)

var scenes = map[string]func(label byte){
	"calls":     calls,
	"inlined":   inlined,
	"generic":   generic,
	"threads":   threads,
	"growth":    growth,
	"runtime":   systemStack,
	"signals":   signals,
	"panic":     panics,
	"preempted": preempted,
}

var pagesTaken uintptr

func must(_, _ uintptr, failure syscall.Errno) {
	if failure != 0 {
		panic(failure)
	}
}

func labelStart(label byte) uintptr {
	return marks + uintptr(label-'a')*labelSpace
}

//go:noinline
func freshPages(label byte, count uintptr) unsafe.Pointer {
	return unsafe.Pointer(labelStart(label) + (atomic.AddUintptr(&pagesTaken, count)-count)*pageSize)
}

// It has no frame, so frame pointers would skip its caller.
//
//go:noinline
func touch(page unsafe.Pointer) {
	*(*byte)(page) = 1
}

//go:noinline
func mark(label byte) {
	touch(freshPages(label, 1))
}

//go:noinline
func descend(depth int, bottom func()) {
	if depth == 0 {
		bottom()
	} else {
		descend(depth-1, bottom)
	}
}

// Uses 32 KB of stack at each level.
//
//go:noinline
func dig(depth int) byte {
	var frame [1 << 15]byte
	if depth > 0 {
		frame[depth] = dig(depth - 1)
	}
	return frame[depth/2]
}

// Three marks, and one with 'c' from a goroutine that it starts.
func calls(label byte) {
	done := make(chan bool)
	mark(label)
	descend(500, func() { mark(label) })
	defer mark(label)
	go func() { mark('c'); done <- true }()
	<-done
}

// These two are inlined wherever they are called.
func addTax(page unsafe.Pointer) {
	*(*byte)(page) = 1
}

func price(own, taxed unsafe.Pointer) {
	*(*byte)(own) = 1
	addTax(taxed)
	touch(unsafe.Add(own, pageSize))
}

// Under price, two marks with 'd' and one with 'e'. One more on either side of it.
//
//go:noinline
func inlined(label byte) {
	before, own, taxed := freshPages(label, 2), freshPages('d', 2), freshPages('e', 1)
	*(*byte)(before) = 1
	price(own, taxed)
	*(*byte)(unsafe.Add(before, pageSize)) = 1
}

type basket[T any] struct{ item T }

//go:noinline
func (b *basket[T]) weigh(label byte) T {
	mark(label)
	return b.item
}

// Two marks with 'd', in two instances of one method.
func generic(label byte) {
	(&basket[int]{}).weigh('d')
	mark(label)
	(&basket[string]{}).weigh('d')
}

// Ten marks. After each, a goroutine takes this thread for itself and marks with 'c' on it.
func threads(label byte) {
	for moves := 0; moves < 10; {
		thread, taken := syscall.Gettid(), make(chan bool)
		go func() {
			runtime.LockOSThread()
			ours := syscall.Gettid() == thread
			if ours {
				mark('c')
			}
			taken <- ours
			time.Sleep(time.Hour)
		}()
		if <-taken {
			mark(label)
			moves++
		}
	}
}

// Prints the address of a megabyte of stack whose pages the runtime first touched by copying to them.
func growth(label byte) {
	var top byte
	if label == 'a' {
		dig(100)
		println(uintptr(unsafe.Pointer(&top))&^(pageSize-1) - 1<<20)
	}
}

// Two marks, of which the runtime makes the second on the thread's own stack.
func systemStack(label byte) {
	pages := freshPages(label, 2)
	touch(pages)
	runtime.ReadMemStats((*runtime.MemStats)(pages))
}

// Go's signal handler runs on stacks of fresh pages. Prints how many it and the kernel touched.
func signals(label byte) {
	type stack struct{ start, flags, size uintptr }
	const pages, rounds = 16, 16
	var old stack
	var resident [pages * rounds]byte

	runtime.LockOSThread()
	space := uintptr(freshPages(label, pages*rounds))
	must(syscall.RawSyscall(syscall.SYS_SIGALTSTACK, 0, uintptr(unsafe.Pointer(&old)), 0))
	for i := uintptr(0); i < rounds; i++ {
		// In some rounds the kernel's frame ends just above a page, and the handler touches that.
		fresh := stack{space + i*pages*pageSize, 0, pages*pageSize - i*pageSize/rounds}
		must(syscall.RawSyscall(syscall.SYS_SIGALTSTACK, uintptr(unsafe.Pointer(&fresh)), 0, 0))
		syscall.Tgkill(os.Getpid(), syscall.Gettid(), syscall.SIGURG)
	}
	must(syscall.RawSyscall(syscall.SYS_SIGALTSTACK, uintptr(unsafe.Pointer(&old)), 0, 0))
	must(syscall.RawSyscall(syscall.SYS_MINCORE, space, pages*rounds*pageSize, uintptr(unsafe.Pointer(&resident))))
	touched := 0
	for _, page := range resident {
		touched += int(page & 1)
	}
	println(string(rune(label)), touched)
}

// One mark, while the fault in the first instruction of touch is still on the stack.
func panics(label byte) {
	defer func() {
		recover()
		*(*byte)(freshPages(label, 1)) = 1
	}()
	touch(nil)
}

//go:noinline
func spinUntil(flag *int32) {
	for atomic.LoadInt32(flag) == 0 {
	}
}

// Five marks, each after a loop that only a signal can take off the one processor.
func preempted(label byte) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for i := 0; i < 5; i++ {
		var flag int32
		go func() { mark('c'); atomic.StoreInt32(&flag, 1) }()
		spinUntil(&flag)
		mark(label)
	}
}

//go:noinline
func checkout(scene func(byte)) {
	scene('a')
}

//go:noinline
func browse(scene func(byte)) {
	scene('b')
}

func inGoroutines(count int, work func()) {
	var running sync.WaitGroup
	running.Add(count)
	for i := 0; i < count; i++ {
		go func() { work(); running.Done() }()
	}
	running.Wait()
}

func main() {
	if os.Args[1] == "serve" {
		serve()
		return
	}
	must(syscall.RawSyscall6(syscall.SYS_PRCTL, prSetThpDisable, 1, 0, 0, 0, 0))
	for label := byte('a'); label <= 'f'; label++ {
		must(syscall.RawSyscall6(syscall.SYS_MMAP, labelStart(label), markedSpace, syscall.PROT_READ|syscall.PROT_WRITE,
			syscall.MAP_ANON|syscall.MAP_PRIVATE|syscall.MAP_FIXED, ^uintptr(0), 0))
	}
	inGoroutines(1, func() { checkout(scenes[os.Args[1]]) })
	inGoroutines(1, func() { browse(scenes[os.Args[1]]) })
}
